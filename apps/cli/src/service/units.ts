export interface Service {
  name: string;
  /** The program and its arguments. */
  argv: string[];
  env: Record<string, string>;
  /** Kept out of whatever other users can read. */
  secrets: Record<string, string>;
  /** Set for a service of the whole machine. */
  user: string | null;
}

/** systemd expands `%` everywhere, and `$` in command lines alone. */
const unitWord = (text: string): string => `"${text.replace(/[\\"]/g, "\\$&").replaceAll("%", "%%")}"`;

export function systemdUnit({ argv, env, user }: Service, secretsFile: string | null): string {
  const lines = [
    "[Unit]",
    "Description=Torpor",
    "",
    "[Service]",
    `ExecStart=${argv.map((word, index) => (index === 0 ? unitWord(word) : unitWord(word).replaceAll("$", "$$$$"))).join(" ")}`,
    ...Object.entries(env).map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`),
    ...(secretsFile === null ? [] : [`EnvironmentFile=${secretsFile.replaceAll("%", "%%")}`]),
    ...(user === null ? [] : [`User=${user}`]),
    "Restart=on-failure",
    "RestartSec=2",
    "# Each run gets a cgroup beneath this one.",
    "Delegate=yes",
    "# Agents outlive a restart, and the next agentd adopts them.",
    "KillMode=process",
    "# One agent that runs out of memory must not stop the rest.",
    "OOMPolicy=continue",
    "TasksMax=infinity",
    "",
    "[Install]",
    `WantedBy=${user === null ? "default.target" : "multi-user.target"}`,
  ];
  return `${lines.join("\n")}\n`;
}

export function environmentFile(secrets: Record<string, string>): string {
  return Object.entries(secrets)
    .map(([name, value]) => `${name}="${value.replace(/[\\"$`]/g, "\\$&")}"\n`)
    .join("");
}

const xml = (text: string): string => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

export function launchdPlist({ name, argv, env, secrets, user }: Service, logFile: string): string {
  const entry = ([key, value]: [string, string]): string => `<key>${key}</key><string>${xml(value)}</string>`;
  const lines = [
    entry(["Label", name]),
    "<key>ProgramArguments</key><array>",
    ...argv.map((word) => `  <string>${xml(word)}</string>`),
    "</array>",
    "<key>EnvironmentVariables</key><dict>",
    ...Object.entries({ ...env, ...secrets }).map((pair) => `  ${entry(pair)}`),
    "</dict>",
    ...(user === null ? [] : [entry(["UserName", user])]),
    entry(["StandardOutPath", logFile]),
    entry(["StandardErrorPath", logFile]),
    "<key>RunAtLoad</key><true/>",
    "<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>",
    "<!-- Agents outlive a restart, and the next agentd adopts them. -->",
    "<key>AbandonProcessGroup</key><true/>",
  ];
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0"><dict>
${lines.map((line) => `  ${line}`).join("\n")}
</dict></plist>
`;
}
