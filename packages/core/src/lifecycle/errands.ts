import { blockersOf } from "./blockers.ts";
import { demandOf } from "./demand.ts";
import { type Draft, notice, record } from "./draft.ts";
import { explainBlockers, explainNotServing } from "./explain.ts";
import { type Errand, type ErrandStep, isInTurn } from "./instance.ts";
import type { Outcome } from "./orders.ts";
import { forgetConversation } from "./start.ts";
import { abandonQuestions } from "./stop.ts";
import type { Blocker, ReapReport } from "./words.ts";

/** Takes every errand as far as it can go now. */
export function runErrands(draft: Draft): void {
  const { instance } = draft;
  if (instance.errands.length === 0) return;
  const left: Errand[] = [];
  for (const errand of instance.errands) {
    const steps = [...errand.steps];
    let progress: Progress = "done";
    for (let step = steps[0]; step && progress === "done"; step = steps[0]) {
      progress = attempt(draft, errand, step);
      if (progress === "done") steps.shift();
    }
    if (progress === "done") conclude(draft, errand, { result: "done" });
    else if ("result" in progress) conclude(draft, errand, progress);
    else left.push({ ...errand, steps: [progress, ...steps.slice(1)] });
  }
  instance.errands = left;
}

/** A step is done, ends its errand with an outcome, or waits as the step returned. */
type Progress = "done" | Outcome | ErrandStep;

function attempt(draft: Draft, errand: Errand, step: ErrandStep): Progress {
  const { instance } = draft;
  switch (step.do) {
    case "stop":
      return instance.runs.length === 0 ? "done" : (refusalToStop(draft, errand) ?? step);
    case "start": {
      const error = explainNotServing(draft);
      if (error) return { result: "refused", error, blockers: [] };
      if (draft.policy.residency === "oneshot") return "done";
      return instance.runs.some(({ phase }) => phase.name === "active") ? "done" : step;
    }
    case "endTurn":
      return instance.runs.some((run) => isInTurn(run) && run.interruptBy !== null) ? step : "done";
    case "vacate":
      instance.vacated = true;
      return "done";
    case "reap":
      if (step.ticket !== null || instance.reaping) return step;
      instance.reaping = { ticket: ++instance.reaps, strangers: step.strangers };
      askToReap(draft);
      return { ...step, ticket: instance.reaps };
    case "switch":
      abandonQuestions(draft, "The conversation was replaced while this waited for a decision.");
      forgetConversation(instance, "a person asked for that");
      if (step.session !== null) {
        instance.session = { id: step.session, used: true, memo: null };
        instance.freshBecause = null;
      }
      instance.workspace = step.workspace ?? instance.workspace;
      return "done";
  }
}

function refusalToStop(draft: Draft, errand: Errand): Outcome | null {
  const { instance, now } = draft;
  const live = instance.runs.filter(({ phase }) => phase.name !== "stopping");
  if (live.length === 0) return null;
  const blockers: Blocker[] = live.flatMap((run) => blockersOf(draft, run));
  if (blockers.length === 0 && errand.type === "suspend") {
    const demand = demandOf(draft);
    if (demand) blockers.push({ kind: "turn", detail: `a ${demand} is waiting for it`, since: now.wall });
  }
  if (blockers.length === 0) return null;
  return { result: "refused", error: explainBlockers(instance.address, blockers, now.wall, errand.type), blockers };
}

export function askToReap({ instance, effects }: Draft): void {
  if (instance.reaping) effects.push({ type: "reap", ...instance.reaping, workspace: instance.workspace });
}

export function finishReap(draft: Draft, ticket: number, report: ReapReport): void {
  const { instance } = draft;
  if (instance.reaping?.ticket !== ticket) return;
  if (instance.reaping.strangers || report.ended.length > 0) {
    const counts = `Ended ${report.ended.length} and spared ${report.spared.length}.`;
    const ended = report.ended.map(({ pid, command }) => `${pid} ${command}`);
    notice(draft, "reaped", [report.note ? `${counts} ${report.note}` : counts, ...ended].join("\n"));
  }
  instance.reaping = null;
  instance.errands = instance.errands.flatMap((errand) => {
    const [step, ...steps] = errand.steps;
    if (step?.do !== "reap" || step.ticket !== ticket) return [errand];
    if (steps.length > 0) return [{ ...errand, steps }];
    conclude(draft, errand, { result: "done", reaped: report });
    return [];
  });
}

export function failReap(draft: Draft, ticket: number, error: string): void {
  const { instance } = draft;
  if (instance.reaping?.ticket !== ticket) return;
  instance.reaping = null;
  instance.error = `Its side processes could not be ended: ${error}`;
  notice(draft, "reap_failed", error, true);
  endErrands(draft, "reap", { result: "failed", error: instance.error });
}

/** Ends the errands that are at this step. */
export function endErrands(draft: Draft, at: ErrandStep["do"], outcome: Outcome | ((errand: Errand) => Outcome)): void {
  const { instance } = draft;
  instance.errands = instance.errands.flatMap((errand) => {
    if (errand.steps[0]?.do !== at) return [errand];
    conclude(draft, errand, typeof outcome === "function" ? outcome(errand) : outcome);
    // A forced stop goes on after its caller has heard that it is stuck.
    const reap = errand.steps[1];
    return at === "stop" && reap?.do === "reap"
      ? [{ seq: null, type: errand.type, steps: errand.steps.slice(0, 2) }]
      : [];
  });
}

export function conclude(draft: Draft, { seq }: Pick<Errand, "seq">, outcome: Outcome): void {
  if (seq !== null) record(draft, { type: "outcome", seq, outcome });
}
