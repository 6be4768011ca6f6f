import { openApproval, voidApprovals } from "./approvals.ts";
import { type Draft, notice, touch, worked } from "./draft.ts";
import type { DriverReport } from "./driver.ts";
import { failFlush, takeBusy, takeProof } from "./fence.ts";
import type { Run } from "./instance.ts";
import { takeAnswer } from "./requests.ts";
import { becomeReady, failResume } from "./start.ts";
import { stop } from "./stop.ts";
import type { Usage } from "./words.ts";

/** The event log keeps this much of what an agent said in a turn of its own. */
const MAX_TURN_TEXT: number = 16_000;

export function takeReport(draft: Draft, run: Run, report: DriverReport): void {
  const { instance } = draft;
  if (run.epoch !== instance.epoch) return;
  switch (report.type) {
    case "answered":
      takeAnswer(draft, run, report);
      break;
    case "usage":
      instance.usage = addUsage(instance.usage, report.usage);
      break;
    case "notice":
      notice(draft, report.event, report.detail);
      break;
    default:
      if (run.phase.name !== "stopping") takeLiveReport(draft, run, report);
  }
}

function takeLiveReport(draft: Draft, run: Run, report: DriverReport): void {
  const { instance, now } = draft;
  switch (report.type) {
    case "ready":
      becomeReady(draft, run);
      break;
    case "startFailed":
      stop(draft, run, "start_failed", { error: report.error });
      break;
    case "resumeFailed":
      failResume(draft, run, report.error);
      break;
    case "turnStarted":
      run.ownTurnSince ??= now.wall;
      worked(draft, run);
      break;
    case "turnEnded":
      if (run.ownTurnSince === null) break;
      run.ownTurnSince = null;
      if (instance.session) instance.session = { ...instance.session, used: true };
      notice(draft, "turn", report.output?.slice(0, MAX_TURN_TEXT) ?? "It took a turn of its own.");
      worked(draft, run);
      break;
    case "jobs":
      takeJobs(draft, run, report.jobs);
      break;
    case "asked":
      openApproval(draft, run, report.question);
      break;
    case "withdrawn":
      voidApprovals(draft, ({ question }) => question.key === report.key);
      break;
    case "session":
      instance.session = {
        id: report.id,
        memo: report.memo,
        used: instance.session?.id === report.id && instance.session.used,
      };
      break;
    case "quiescent":
      takeProof(draft, run, report.fence);
      break;
    case "busy":
      takeBusy(draft, run, report.fence, report.kind, report.detail);
      break;
    case "flushFailed":
      failFlush(draft, run, report.fence, report.error);
      break;
    case "unknown":
      run.unknown =
        report.detail === null
          ? null
          : { kind: "unknown", detail: report.detail, since: run.unknown?.since ?? now.wall };
      break;
    case "timer":
      instance.timerAt = report.at;
      break;
    case "limited":
      instance.limitedUntil = report.until;
      notice(draft, "usage_limit", `The provider's usage limit holds until ${new Date(report.until).toISOString()}.`);
      break;
    case "toolCall":
      if (run.request) run.request = { ...run.request, toolCalls: run.request.toolCalls + 1 };
      break;
    case "traits":
      instance.traits = { ...instance.traits, ...report.traits };
      break;
  }
}

function takeJobs(draft: Draft, run: Run, jobs: { id: string; label: string }[]): void {
  const known = new Map(run.jobs.map(({ id, since }) => [id, since]));
  const changed = jobs.length !== known.size || jobs.some(({ id }) => !known.has(id));
  run.jobs = jobs.map(({ id, label }) => ({ id, label, since: known.get(id) ?? draft.now.wall }));
  // The end of a job is usually followed by a turn about it, so the idle clock starts over.
  if (changed) touch(draft, run);
  if (changed && jobs.length > 0) draft.instance.reapFrom ??= draft.now.mono;
}

function addUsage(total: Usage, more: Usage): Usage {
  return {
    inputTokens: total.inputTokens + more.inputTokens,
    outputTokens: total.outputTokens + more.outputTokens,
    costUsd: more.costUsd === null ? total.costUsd : (total.costUsd ?? 0) + more.costUsd,
  };
}
