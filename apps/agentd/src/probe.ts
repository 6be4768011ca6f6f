import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Asks } from "@torpor/core/link/frames";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { seconds } from "@torpor/core/time";
import { baseEnvironment, type Surroundings } from "@torpor/host/runs/environment";
import { locateCommand } from "@torpor/host/runs/locate";
import { expandTilde } from "@torpor/host/workspace/tilde";

/** What this host lacks to run an agent, and the version of its harness if that is wanted. */
export async function probe(
  spec: AgentSpec,
  host: Surroundings,
  wantVersion: boolean,
): Promise<Asks["probe"]["answer"]> {
  const env = baseEnvironment(spec, host);
  const folder = spec.workspace ? spec.home : expandTilde(spec.workingDir);
  const lacks: string[] = [];
  const need = (command: string): string | null => {
    // A relative path may be in a worktree that doesn't exist yet.
    if (spec.workspace && command.includes("/") && !isAbsolute(expandTilde(command))) return null;
    try {
      return locateCommand(command, [folder, spec.home], env.PATH);
    } catch (error) {
      lacks.push(`the command ${command}${/not executable/.test(`${error}`) ? " as an executable file" : ""}`);
      return null;
    }
  };

  const command = need(spec.command);
  for (const sidecar of spec.sidecars) need(sidecar.command);
  if (spec.driver === "terminal") need("tmux");
  if (spec.workspace) {
    need("git");
    const repository = expandTilde(spec.workspace.git);
    if (isAbsolute(repository) && !existsSync(repository)) lacks.push(`the repository ${repository}`);
  }
  if ((!spec.workspace || spec.driver === "command") && !existsSync(folder)) lacks.push(`the folder ${folder}`);

  // Any other program might take `--version` for work to do.
  const isHarness = spec.driver !== "command" && spec.driver !== "terminal";
  return { lacks, version: wantVersion && isHarness && command ? await versionOf(command, spec.args, env) : null };
}

function versionOf(command: string, [first]: string[], env: Record<string, string>): Promise<string | null> {
  // In `bun cli.js`, the harness is the script.
  const script = first && /\.[cm]?[jt]s$/.test(first) ? [first] : [];
  return new Promise((resolve) => {
    const options = { env, timeout: seconds(10), killSignal: "SIGKILL" as const };
    execFile(command, [...script, "--version"], options, (error, stdout) =>
      resolve(error ? null : stdout.trim().split("\n")[0]?.slice(0, 200) || null),
    ).stdin?.end();
  });
}
