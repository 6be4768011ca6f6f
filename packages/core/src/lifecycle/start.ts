import { timerWakeAt } from "./blockers.ts";
import { demandOf, nextMail } from "./demand.ts";
import { type Draft, notice, record, touch, transition } from "./draft.ts";
import type { Instance, Run } from "./instance.ts";
import { beginRequest } from "./requests.ts";
import { stop } from "./stop.ts";

export function start(draft: Draft): void {
  const { instance, agent, policy, now } = draft;
  const demand = demandOf(draft) ?? "wake";
  const early = demand === "expected" ? instance.expected : null;
  const mail = policy.residency === "oneshot" ? (nextMail(draft) ?? null) : null;
  instance.generation += 1;
  instance.expected = null;
  instance.struckAhead = false;
  if (!mail) chooseConversation(draft);
  const run: Run = {
    generation: instance.generation,
    epoch: instance.epoch,
    config: agent.config,
    conversation: mail?.conversation ?? null,
    resumed: instance.session?.used ?? false,
    early,
    phase: { name: "starting", from: now.mono, deadline: null },
    pid: null,
    startedAt: now,
    idleSince: now,
    requestsAnswered: 0,
    request: null,
    ownTurnSince: null,
    interruptBy: null,
    jobs: [],
    unknown: null,
    retiring: null,
    fences: 0,
    refusal: null,
    flushError: null,
  };
  instance.runs = [...instance.runs, run];
  transition(draft, run, early ?? demand);
  if (mail) beginRequest(draft, run, mail);
  const parked = {
    questions: instance.approvals.map(({ question }) => question),
    mail: instance.queue.find(({ id }) => id === instance.parked?.id) ?? null,
  };
  const { key, session, workspace } = instance;
  const spec = { ...agent.spec, policy };
  draft.effects.push({
    type: "start",
    generation: run.generation,
    launch: { spec, key, mail, session, workspace, parked },
  });
}

function chooseConversation(draft: Draft): void {
  const { instance, agent, policy } = draft;
  const unfinished = instance.approvals.length > 0 || timerWakeAt(instance) !== null;
  if (policy.continuity === "fresh" && !unfinished) forgetConversation(instance, 'continuity is "fresh"');
  if (instance.session?.used) return;
  // A plain command has no conversation unless it says so.
  const because = instance.freshBecause ?? (agent.spec.driver === "command" ? null : "it has had no turn yet");
  if (because) notice(draft, "fresh_start", `Starts a new conversation, because ${because}.`);
  instance.freshBecause = null;
}

export function forgetConversation(instance: Instance, because: string): void {
  if (instance.session) instance.freshBecause = because;
  instance.session = null;
  instance.timerAt = null;
}

export function becomeReady(draft: Draft, run: Run): void {
  if (run.phase.name !== "starting") return;
  const { instance, now } = draft;
  instance.startMs = now.mono - run.phase.from;
  instance.slowestStartMs = Math.max(instance.slowestStartMs, instance.startMs);
  run.phase = { name: "active" };
  touch(draft, run);
  instance.reapFrom ??= now.mono;
  // A crash loop gets ready every time, and its error must stay in sight.
  if (instance.failures <= 1) instance.error = null;
  transition(draft, run, "ready");
  record(draft, { type: "ready", generation: run.generation, ms: instance.startMs, resumed: run.resumed });
  if (instance.parked) {
    run.request = instance.parked;
    instance.parked = null;
  }
  if (instance.timerAt !== null && instance.timerAt < now.wall) {
    const due = new Date(instance.timerAt).toISOString();
    notice(draft, "timer_missed", `It was not awake for its own timer, which was due at ${due}.`, true);
    instance.timerAt = null;
  }
}

export function failResume(draft: Draft, run: Run, error: string): void {
  const { instance, policy } = draft;
  const excused = policy.continuity !== "resume" && instance.session !== null;
  notice(draft, "resume_failed", error, !excused);
  if (excused) forgetConversation(instance, `the last one could not be resumed: ${error}`);
  const advice = excused ? "" : ` To start a new conversation: torpor wake ${instance.address} --fresh`;
  stop(draft, run, "start_failed", { error: error + advice, excused });
}
