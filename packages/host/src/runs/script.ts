import type { Invocation } from "../containment/contain.ts";

export type Program = Omit<Invocation, "env">;

export const VARIABLE_NAME: RegExp = /^[A-Za-z_]\w*$/;
const SIDECAR_EXEC = `become_sh -c 'exec "$@"' sh`;

/** The text that starts the sidecars. Like the agent's, it is one compound command, so sh runs none of it unless all has arrived. */
export function supervisionScript(sidecars: Invocation[], cwd: string): string {
  return [
    "{",
    ...sidecars.map((sidecar, index) => `sidecar${index}() { ${become(sidecar, cwd, SIDECAR_EXEC)}; }`),
    `supervise ${sidecars.map((_, index) => `sidecar${index}`).join(" ")}`,
    "}\n",
  ].join("\n");
}

/** The text that turns a waiting shell into the agent. One that is `deaf` is told nothing on its stdin. */
export function agentScript(agent: Invocation, cwd: string, deaf: boolean): string {
  return `${become(agent, cwd, "exec")} ${deaf ? "</dev/null" : "<&4"} 4<&- 6>&-`;
}

function become({ command, args, env }: Invocation, cwd: string, exec: string): string {
  const exports = Object.entries(env).map(([name, value]) => {
    if (VARIABLE_NAME.test(name)) return `${name}=${quote(value)}`;
    throw new Error(`${JSON.stringify(name)} can't name an environment variable. Use only letters, digits and _.`);
  });
  // `command` keeps a name that the shell holds read-only from being fatal.
  const enter = `cd -- ${quote(cwd)} || exit; unset OLDPWD; command export ${exports.join(" ")}`;
  return `${enter}; ${exec} ${[command, ...args].map(quote).join(" ")}`;
}

export function quote(text: string): string {
  if (text.includes("\0")) throw new Error("A command, its arguments and its environment can't hold a NUL byte.");
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
