import { dirname, join } from "node:path";
import * as z from "zod";
import type { Frame } from "../harness/step.ts";
import { answered, type Ending, endOwnTurn, endRequest, failed, failStart, interrupted } from "../harness/turns.ts";
import { sessionReport, turnReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import { dropAside, strand } from "./deferral.ts";
import { seekProof } from "./proof.ts";
import type { ClaudeState, ClaudeStep } from "./state.ts";

const text = z.string().nullish().catch(null);
const count = z.number().catch(0);

/** Nothing here is required: a result that was dropped would leave its request unanswered. */
const resultFrame = z.object({
  is_error: z.boolean().catch(false),
  subtype: text,
  result: text,
  errors: z.array(z.string()).catch([]),
  stop_reason: text,
  terminal_reason: text,
  startup_failure_reason: text,
  session_id: text,
  num_turns: count,
  origin: z.unknown().optional(),
  user_message_uuids: z.array(z.string()).catch([]),
  usage: z.object({ input_tokens: count, output_tokens: count }).nullish().catch(null),
  model_usage_since_last_result: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
        outputTokens: count,
        costUSD: count,
      }),
    )
    .nullish()
    .catch(null),
});

type Result = z.infer<typeof resultFrame>;

export function finished(step: ClaudeStep, frame: Frame): void {
  const result = resultFrame.parse(frame);
  if (step.state.phase === "starting" && result.is_error) {
    const lost = result.startup_failure_reason === "resume_target_not_found";
    if (lost) return failStart(step, "resumeFailed", noHistory("Claude Code", step.state.session));
    return failStart(step, "startFailed", errorOf(result));
  }
  followSession(step, result.session_id);
  reportUsage(step, result);
  const { session, spoken } = step.state;
  // Claude takes back the messages of a turn that broke off, and a local command's are not the model's.
  if (spoken && !result.is_error && result.num_turns > 0) step.report(turnReport(session.id, session.path, spoken));
  step.set({ calls: [], spoken: null });

  if (result.stop_reason === "tool_deferred") {
    strand(step);
    return seekProof(step);
  }
  // The call was not deferred after all, or can no longer be made, as when its MCP server is gone.
  const { aside, deferral } = step.state;
  if (aside.length > 0 && deferral !== "stranded" && result.origin === undefined && isTurn(result)) {
    dropAside(step);
    step.set({ deferral: null });
  }
  if (!answers(step.state, result)) return endOwnTurn(step, result.result || null);
  step.set({ granted: [] });
  // A message that arrives during a turn of Claude's own is folded into it.
  endOwnTurn(step, null);
  endRequest(step, endingOf(result));
}

/** `/clear` goes on under a new id, which only later frames carry. */
export function followSession(step: ClaudeStep, id: string | null | undefined): void {
  const { session, phase } = step.state;
  if (!id || id === session.id || phase !== "ready") return;
  const path = join(dirname(session.path), `${id}.jsonl`);
  step.set({ session: { id, path }, unsaved: null });
  step.report(sessionReport(id, path));
}

function answers({ request, uuid, lifecycle, deferral, ownTurn }: ClaudeState, result: Result): boolean {
  if (request === null || deferral !== null) return false;
  if (uuid !== null && result.user_message_uuids.includes(uuid)) return true;
  // A turn continued from an earlier run names no message, and neither does any turn of an older Claude Code.
  const unnamed = uuid === null || (lifecycle === null && !ownTurn);
  return unnamed && result.origin === undefined && isTurn(result);
}

/** A resume may begin with a result that only announces the jobs that the last process left unfinished. */
function isTurn(result: Result): boolean {
  return result.num_turns > 0 || result.is_error;
}

function endingOf(result: Result): Ending {
  if (result.terminal_reason?.startsWith("aborted")) return interrupted(result.result || null);
  return result.is_error ? failed(errorOf(result)) : answered(result.result ?? "");
}

function errorOf({ result, errors, terminal_reason, subtype }: Result): string {
  return result || errors.join("\n") || `Claude Code ended the turn with ${terminal_reason ?? subtype}`;
}

function reportUsage(step: ClaudeStep, { model_usage_since_last_result: byModel, usage: turn }: Result): void {
  const usage = byModel
    ? Object.values(byModel).reduce(
        (sum, each) => ({
          inputTokens: sum.inputTokens + each.inputTokens + each.cacheReadInputTokens + each.cacheCreationInputTokens,
          outputTokens: sum.outputTokens + each.outputTokens,
          costUsd: sum.costUsd + each.costUSD,
        }),
        { inputTokens: 0, outputTokens: 0, costUsd: 0 },
      )
    : { inputTokens: turn?.input_tokens ?? 0, outputTokens: turn?.output_tokens ?? 0, costUsd: null };
  if (usage.inputTokens + usage.outputTokens > 0) step.report({ type: "usage", usage });
}
