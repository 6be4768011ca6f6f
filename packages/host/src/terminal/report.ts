import { appendFileSync, existsSync } from "node:fs";
import { RunFolder } from "../runs/folder.ts";
import { terminalFolder } from "./folder.ts";

/** What a program says of itself with `torpor report`. */
export interface Report {
  state: "busy" | "idle";
  /** The report is about this job, not about the program's turn. */
  job?: string;
  session?: string;
  /** The answer to the message that the turn began with. */
  output?: string;
}

/**
 * Adds a report to the run's output, where this agentd or the next reads it in order with all else. It needs no
 * server, and once it returns no fence can miss it. False if `runDir` is not that of a terminal run.
 */
export function appendReport(runDir: string, report: Report): boolean {
  if (!existsSync(terminalFolder(runDir))) return false;
  appendFileSync(new RunFolder(runDir).file("out"), `${JSON.stringify({ kind: "report", ...report })}\n`);
  return true;
}
