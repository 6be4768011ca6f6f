export interface Program {
  command: string;
  args: string[];
}

/** What a wrapper is released to run. */
export interface Release {
  cwd: string;
  env: Record<string, string>;
  agent: Program;
  sidecars: Program[];
  /** The agent is told nothing on its stdin. */
  deaf: boolean;
}

export const VARIABLE_NAME: RegExp = /^[A-Za-z_]\w*$/;

/** The text that releases a wrapper. It is one compound command, so sh runs none of it unless all has arrived. */
export function releaseScript({ cwd, env, agent, sidecars, deaf }: Release): string {
  const exports = Object.entries(env).map(([name, value]) => {
    if (!VARIABLE_NAME.test(name)) {
      throw new Error(`${JSON.stringify(name)} can't name an environment variable. Use only letters, digits and _.`);
    }
    return `${name}=${quote(value)}`;
  });
  const become = ({ command, args }: Program): string => `enter && exec ${[command, ...args].map(quote).join(" ")}`;
  return [
    "{",
    // `command` keeps a name that the shell holds read-only from being fatal.
    `enter() { cd -- ${quote(cwd)} || return; unset OLDPWD; command export ${exports.join(" ")}; :; }`,
    `agent() { ${become(agent)}${deaf ? " </dev/null" : ""}; }`,
    ...sidecars.map((sidecar, index) => `sidecar${index}() { ${become(sidecar)}; }`),
    `supervise ${sidecars.map((_, index) => `sidecar${index}`).join(" ")}`,
    "}\n",
  ].join("\n");
}

export function quote(text: string): string {
  if (text.includes("\0")) throw new Error("A command, its arguments and its environment can't hold a NUL byte.");
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
