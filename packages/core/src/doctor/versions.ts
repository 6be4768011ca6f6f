import type { AgentSpec, DriverName } from "../manifest/spec.ts";
import { type Finding, ok, warning } from "./finding.ts";

/** The versions that e2e/harnesses pins. Any program may speak ACP, so it has none. */
const TESTED: Partial<Record<DriverName, string>> = { "claude-code": "2.1.358", codex: "0.177.4", omp: "18.2.3" };

/** `told` is what the harness printed for `--version`. */
export function judgeVersion(
  host: string,
  { name, driver, command }: Pick<AgentSpec, "name" | "driver" | "command">,
  told: string | null,
): Finding {
  if (told === null) {
    return warning("command", `${command} on ${host} didn't tell its version.`, `Try it there: ${command} --version`);
  }
  const has = `${host} has ${command} ${told}`;
  const tested = TESTED[driver];
  const version = /\d+\.\d+\.\d+/.exec(told)?.[0];
  if (!tested || version === tested) return ok("command", `${has}.`);
  const check = `torpor prove ${name}`;
  if (version && version.localeCompare(tested, "en", { numeric: true }) > 0) {
    return ok("command", `${has}, which is newer than the tested ${tested}. To check it: ${check}`);
  }
  const standing = version ? "is older than" : "can't be compared with";
  const message = `${has}, which ${standing} the tested ${tested}. If it can't prove that it is idle, it stays up.`;
  return warning("command", message, `Upgrade it, or see whether it goes cold and resumes: ${check}`);
}
