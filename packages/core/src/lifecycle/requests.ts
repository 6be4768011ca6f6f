import { seconds } from "../time.ts";
import { isInFlight, nextMail } from "./demand.ts";
import { type Draft, record, tell, worked } from "./draft.ts";
import type { DriverReport } from "./driver.ts";
import { clearFailures } from "./failures.ts";
import { isInTurn, isOneshot, type Request, type Run } from "./instance.ts";
import type { Mail, MessageStatus } from "./words.ts";

/** How long a harness gets to end a turn before its run is ended instead. The line protocol has no way to ask. */
const INTERRUPT_GRACE_MS: number = seconds(10);

interface Ending {
  status: MessageStatus;
  output?: string | null;
  error: string | null;
}

export function deliver(draft: Draft, run: Run): void {
  const mail = nextMail(draft);
  if (!mail) return;
  beginRequest(draft, run, mail);
  tell(draft, run, { type: "deliver", mail, timeoutMs: draft.policy.requestTimeoutMs });
}

export function beginRequest(draft: Draft, run: Run, { id, seq }: Mail): void {
  const leftMs = draft.policy.requestTimeoutMs;
  run.request = {
    id,
    seq,
    since: draft.now.wall,
    leftMs,
    countingFrom: null,
    toolCalls: 0,
    cancelled: false,
    resumed: false,
  };
  run.early = null;
  worked(draft, run);
  recordMessage(draft, { id, seq }, run.generation, { status: "running", error: null });
}

export function takeAnswer(draft: Draft, run: Run, answer: Extract<DriverReport, { type: "answered" }>): void {
  const { instance } = draft;
  const { request } = run;
  if (request?.seq !== answer.seq) return;
  // What an agent says as it is being ended is the work of our signal, unless it is a whole answer.
  if (run.phase.name === "stopping" && (answer.status !== "answered" || isOneshot(run) || run.phase.asking)) return;
  const cancelled = request.cancelled && answer.status !== "answered";
  endRequest(draft, run, cancelled ? { status: "cancelled", error: null } : answer);
  run.requestsAnswered += 1;
  if (answer.status === "answered" && instance.session) instance.session = { ...instance.session, used: true };
  if (draft.policy.residency !== "always") clearFailures(instance);
}

export function endRequest(draft: Draft, run: Run, ending: Ending): void {
  if (!run.request) return;
  endMail(draft, run.request, run.generation, ending);
  run.request = null;
  worked(draft, run);
}

export function endParked(draft: Draft, ending: Ending): void {
  const { instance } = draft;
  if (instance.parked) endMail(draft, instance.parked, instance.generation, ending);
  instance.parked = null;
}

/** Ends the messages that no agent has been given. */
export function endWaiting(draft: Draft, which: (mail: Mail) => boolean, ending: Ending): void {
  const { instance } = draft;
  const ended = new Set(instance.queue.filter((mail) => which(mail) && !isInFlight(instance, mail)));
  if (ended.size === 0) return;
  for (const mail of ended) recordMessage(draft, mail, null, ending);
  instance.queue = instance.queue.filter((mail) => !ended.has(mail));
  const left = new Set(instance.queue.map(({ seq }) => seq));
  instance.struck = instance.struck.filter((seq) => left.has(seq));
}

export function endDoubted(draft: Draft): void {
  const { instance } = draft;
  const { doubted, queue } = instance;
  if (!doubted) return;
  const error = "Its host's machine was restarted just as the agent may have read it.";
  endWaiting(draft, ({ id }) => doubted.includes(id), { status: "interrupted", error });
  // A retry has the same id.
  instance.doubted = doubted.filter((id) => !queue.some((mail) => mail.id === id));
}

/** Counts a try against messages that the agent provably never read. Each gets one more. */
export function strike(draft: Draft, which: (mail: Mail) => boolean, error: string): void {
  const { instance } = draft;
  const struck = new Set(instance.struck);
  endWaiting(draft, (mail) => which(mail) && struck.has(mail.seq), { status: "failed", error });
  instance.struck = [...instance.struck, ...instance.queue.filter(which).map(({ seq }) => seq)];
}

/** Puts back a request that the agent provably never read. */
export function requeue(draft: Draft, run: Run): void {
  if (run.request) recordMessage(draft, run.request, null, { status: "queued", error: null });
  run.request = null;
}

export function interrupt(draft: Draft, run: Run): void {
  if (!isInTurn(run) || run.phase.name === "stopping" || run.interruptBy !== null) return;
  const canAsk = draft.agent.spec.driver !== "command" && !isOneshot(run);
  run.interruptBy = draft.now.mono + (canAsk ? INTERRUPT_GRACE_MS : 0);
  if (canAsk) tell(draft, run, { type: "interrupt" });
}

/** A request's clock runs only while the agent is up and no person is being asked. */
export function keepRequestClock(draft: Draft, run: Run): void {
  const { request } = run;
  if (!isInTurn(run)) run.interruptBy = null;
  if (!request || request.leftMs === null) return;
  const counting = run.phase.name === "active" && draft.instance.approvals.length === 0;
  if (counting && request.countingFrom === null) run.request = { ...request, countingFrom: draft.now.mono };
  if (!counting && request.countingFrom !== null) {
    run.request = { ...request, leftMs: request.leftMs - (draft.now.mono - request.countingFrom), countingFrom: null };
  }
}

export function requestDeadline({ request }: Run): number | null {
  return request?.leftMs == null || request.countingFrom === null ? null : request.countingFrom + request.leftMs;
}

function endMail(draft: Draft, request: Request, generation: number, ending: Ending): void {
  const { instance } = draft;
  if (request.id === null) return;
  recordMessage(draft, request, generation, ending);
  instance.queue = instance.queue.filter(({ seq }) => seq !== request.seq);
  instance.struck = instance.struck.filter((seq) => seq !== request.seq);
}

function recordMessage(
  draft: Draft,
  { id, seq, toolCalls = 0 }: { id: string | null; seq: number; toolCalls?: number },
  generation: number | null,
  { status, output = null, error }: Ending,
): void {
  if (id !== null) record(draft, { type: "message", id, seq, status, generation, output, error, toolCalls });
}
