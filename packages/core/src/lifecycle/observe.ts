import { isServing } from "./demand.ts";
import { type Draft, record, touch, worked } from "./draft.ts";
import type { Observation } from "./effects.ts";
import { failReap, finishReap } from "./errands.ts";
import { commit } from "./fence.ts";
import { isInTurn, isOneshot, type Run } from "./instance.ts";
import { takeReport } from "./reports.ts";
import { endRequest } from "./requests.ts";
import { failStop, finishStop, stop } from "./stop.ts";

export function observe(draft: Draft, observation: Observation): void {
  if ("generation" in observation) {
    const run = draft.instance.runs.find(({ generation }) => generation === observation.generation);
    if (run) observeRun(draft, run, observation);
    return;
  }
  const { instance, now } = draft;
  switch (observation.type) {
    case "reaped":
      instance.sideProcesses = observation.sideProcesses;
      finishReap(draft, observation.ticket, observation.report);
      break;
    case "reapFailed":
      failReap(draft, observation.ticket, observation.error);
      break;
    case "sideProcesses":
      instance.sideProcesses = observation.sideProcesses;
      break;
    case "attached":
      instance.attachments = [
        ...instance.attachments,
        { id: observation.id, actor: observation.actor, since: now.wall },
      ];
      break;
    case "detached":
      instance.attachments = instance.attachments.filter(({ id }) => id !== observation.id);
      break;
    case "keystroke":
      instance.typedAt = now;
      for (const run of instance.runs) worked(draft, run);
      break;
    case "doubted":
      instance.doubted = [...(instance.doubted ?? []), observation.id];
      break;
    case "expected":
      instance.expected = isServing(draft) ? observation.reason : null;
      if (instance.expected) for (const run of instance.runs) touch(draft, run);
      break;
  }
}

function observeRun(draft: Draft, run: Run, observation: Extract<Observation, { generation: number }>): void {
  const { instance, policy, now } = draft;
  switch (observation.type) {
    case "spawned":
      run.pid = observation.pid;
      if (run.epoch === instance.epoch) instance.workspace = observation.workspace;
      if (run.phase.name === "starting") {
        const from = observation.workspace === null ? run.phase.from : now.mono;
        run.phase = { name: "starting", from, deadline: now.mono + policy.startupTimeoutMs };
      }
      record(draft, { type: "spawned", generation: run.generation, tokenHash: observation.tokenHash });
      break;
    case "report":
      takeReport(draft, run, observation.report);
      break;
    case "flushed":
      commit(draft, run, observation.fence, observation.sideProcesses);
      break;
    case "exited":
      exit(draft, run, observation.code, observation.detail);
      break;
    case "broke":
      if (run.phase.name !== "stopping") endRequest(draft, run, { status: "failed", error: observation.error });
      stop(draft, run, run.phase.name === "starting" ? "start_failed" : "crashed", { error: observation.error });
      break;
    case "lost":
      stop(draft, run, "orphaned", { error: observation.why });
      break;
    case "stopped":
      finishStop(draft, run, observation);
      break;
    case "stopFailed":
      failStop(draft, run, observation.error);
      break;
  }
}

function exit(draft: Draft, run: Run, code: number | null, detail: string): void {
  if (run.phase.name === "starting") {
    stop(draft, run, "start_failed", { error: `It ended before it was ready: ${detail}` });
  } else if (!isInTurn(run) && (code === 0 || isOneshot(run))) {
    stop(draft, run, "finished", { sideProcesses: draft.policy.sideProcesses === "end" ? "end" : "keep" });
  } else {
    stop(draft, run, "crashed", { error: `It crashed: ${detail}`, tidy: code === 0 && run.requestsAnswered > 0 });
  }
}
