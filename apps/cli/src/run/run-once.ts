import { constants } from "node:os";
import type { RunOptions } from "../commands/run.ts";
import { LONGEST_TIMER_MS } from "../connect.ts";
import { EXIT, Failure } from "../failure.ts";
import { findManifests } from "../manifests/find.ts";
import { readManifest } from "../manifests/read.ts";
import { printAnswer } from "../output/answer.ts";
import { note } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { askAtTerminal } from "./ask.ts";
import { composeMail } from "./compose.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function runOnce(path: string, text: string | undefined, options: RunOptions): Promise<void> {
  const [file = "", ...others] = findManifests(path);
  if (others.length > 0) {
    throw new Failure(EXIT.badInput, `${path} holds ${others.length + 1} agents. Name one of them, such as ${file}.`);
  }
  const { spec, warnings } = readManifest(file);
  for (const warning of warnings) note(`warning: ${warning}`);
  if (options.dryRun && spec.driver !== "command") {
    throw new Failure(EXIT.badInput, `--dry-run only sets AGENT_DRY_RUN, which ${spec.driver} would not heed.`);
  }
  const { route, mail } = await composeMail(spec, text, options);
  if (spec.workspace) note("It works in a throw-away worktree. To keep its work, use torpor apply and torpor send.");

  const cancel = new AbortController();
  const interrupt = (signal: (typeof SIGNALS)[number]): void => {
    process.exitCode = 128 + constants.signals[signal];
    cancel.abort(new Failure(EXIT.failed, "Interrupted. The agent has been ended."));
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const late = new Failure(EXIT.failed, "No answer came within --timeout. The agent has been ended.");
  if (options.timeout) setTimeout(() => cancel.abort(late), Math.min(options.timeout, LONGEST_TIMER_MS)).unref();

  const { answerAlone } = await import("@torpor/host/engine/alone");
  const createdAt = new Date().toISOString();
  const answering = answerAlone({
    spec,
    route,
    mail,
    dryRun: options.dryRun ?? false,
    clearAwayCommand: [process.execPath, ...process.argv.slice(1, 2), "clear-away-run"],
    signal: cancel.signal,
    log: (lines) => note(lines.trimEnd()),
    ask: askAtTerminal,
  });
  const { id, status, output, error, generation, toolCalls } = await withProgress(
    `Waiting for ${route.address}`,
    answering,
  );
  const message = { id, address: route.address, status, output, error, generation, toolCalls, createdAt };
  printAnswer(options, message);
}
