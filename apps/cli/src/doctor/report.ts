import { error, type Finding, ok, warning } from "@torpor/core/doctor/finding";
import type { Agent } from "@torpor/core/views";
import { connect, findEndpoint } from "../connect.ts";
import type { WaitOptions } from "../declare.ts";
import { asFailure, EXIT, isUnreachable } from "../failure.ts";
import { torporHome } from "../home.ts";
import { print, printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { checkFiles } from "./files.ts";
import { checkManifests } from "./manifests.ts";

/** Exits 1 if anything is an error. Whatever needs no server is checked without one. */
export async function doctor(paths: string[], options: WaitOptions): Promise<void> {
  const server = await withProgress("Checking the server and its hosts", askServer(options, paths.length > 0));
  const findings = [...server.findings, ...checkManifests(paths, server.agents), ...checkFiles(torporHome())];
  const passed = findings.every(({ level }) => level !== "error");
  await printResult(options, { passed, findings }, () => findings.forEach(printFinding));
  if (!passed) process.exitCode = EXIT.failed;
}

async function askServer(options: WaitOptions, optional: boolean): Promise<{ findings: Finding[]; agents: Agent[] }> {
  try {
    const api = connect(options);
    const [findings, agents] = await Promise.all([api.system.doctor.query(), api.agents.list.query()]);
    return { findings: [ok("server", `${findEndpoint().url} answers.`), ...findings], agents };
  } catch (cause) {
    const [message = ""] = asFailure(cause).message.split("\n");
    const fix = isUnreachable(cause)
      ? "Start it: torpor up. For a server elsewhere, check TORPOR_URL and TORPOR_TOKEN."
      : "Check TORPOR_URL, that TORPOR_TOKEN is an admin's, and the server's log.";
    // Someone who names manifests may well be checking them before there is a server.
    return { findings: [(optional ? warning : error)("server", message, fix)], agents: [] };
  }
}

function printFinding({ level, check, message, fix }: Finding): void {
  const label = `${level.padEnd(9)}${check.padEnd(10)}`;
  const lines = [...message.split("\n"), ...(fix ? [`Fix: ${fix}`] : [])];
  print(label + lines.join(`\n${" ".repeat(label.length)}`));
}
