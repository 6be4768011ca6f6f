import { readFile } from "node:fs/promises";
import { seconds } from "@torpor/core/time";
import { execa } from "execa";
import { unlessAsync } from "../processes/errno.ts";
import { screenFile, TMUX_FLAGS, terminalFolder } from "./folder.ts";

/** What a run's terminal shows now, as plain text, or else what the last run's showed at its end. */
export async function readScreen({
  runDir,
  keepDir,
}: {
  runDir: string | null;
  keepDir: string;
}): Promise<string | null> {
  if (runDir !== null) {
    const options = { cwd: terminalFolder(runDir), timeout: seconds(5), reject: false };
    const live = await execa("tmux", [...TMUX_FLAGS, "capture-pane", "-p"], options);
    if (!live.failed) return live.stdout.trimEnd();
  }
  return (await unlessAsync(["ENOENT"], readFile(screenFile(keepDir), "utf8")))?.trimEnd() ?? null;
}
