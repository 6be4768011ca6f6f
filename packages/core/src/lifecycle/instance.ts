import type { Assignment } from "../link/frames.ts";
import type { Policy } from "../manifest/spec.ts";
import type { Instant } from "../time.ts";
import type { SideProcessFate } from "./effects.ts";
import type { Request as RequestOrder } from "./orders.ts";
import type {
  Blocker,
  Decision,
  EndReason,
  Expectation,
  HarnessTraits,
  Mail,
  Question,
  Session,
  SideProcess,
  State,
  Usage,
} from "./words.ts";

/** All that the machine knows of an instance. It is plain JSON, and `step` never changes one in place. */
export interface Instance {
  address: string;
  agent: string;
  key: string;
  epoch: number;
  /** The last order applied. */
  applied: number;
  /** Only an `open` instance starts. A `dismissed` one is forgotten once it is cold. */
  standing: "open" | "closed" | "dismissed";
  /** It is being moved or removed, so it doesn't start, even if it is closed and reopened meanwhile. */
  vacated: boolean;
  override: Partial<Policy> | null;
  /** The agent's `config` when it was last looked at. A new one ends the backoff. */
  config: number;

  state: State;
  reason: string | null;
  since: number;
  generation: number;
  /** At most one, unless they are one-shot runs for different conversations. */
  runs: Run[];

  /** Every message that has not ended, the ones in flight too, oldest first. */
  queue: Mail[];
  /** The messages that have had one failed try. */
  struck: number[];
  /** A start failed before the message that it was made for arrived, which is that message's first try. */
  struckAhead: boolean;
  /** The ids of messages that an agent may have read just before a power cut. They end as soon as they are here. */
  doubted?: string[];
  /** The request whose turn waits, with no process, for a cold-safe decision. */
  parked: Request | null;
  approvals: OpenApproval[];
  /** How many approvals it has opened, which makes their ids unique. */
  asked: number;
  leases: { id: string; label: string; since: number; expiresAt: number }[];
  attachments: { id: string; actor: string; since: number }[];
  typedAt: Instant | null;
  /** A message is probably coming. */
  expected: Expectation | null;
  errands: Errand[];
  want: Want | null;

  session: Session | null;
  /** Why the next run starts a new conversation. */
  freshBecause: string | null;
  workspace: string | null;
  timerAt: number | null;
  limitedUntil: number | null;

  failures: number;
  failedAt: Instant | null;
  error: string | null;

  sideProcesses: SideProcess[];
  /** When it last worked or was typed into, unless it has been reaped since. */
  reapFrom: number | null;
  reaping: { ticket: number; strangers: boolean } | null;
  reaps: number;

  startMs: number | null;
  /** It only grows, so that an instance that was woken for its timer never finds that it came too early. */
  slowestStartMs: number;
  /** What its last run held, which the next is admitted against. */
  lastBytes: number | null;
  usage: Usage;
  traits: HarnessTraits;
}

export interface Run {
  generation: number;
  epoch: number;
  config: number;
  /** Set for a one-shot run. */
  conversation: string | null;
  resumed: boolean;
  /** It was started for a message that has yet to come. */
  early: Expectation | null;
  phase: Phase;
  pid: number | null;
  startedAt: Instant;
  /** The last real activity. */
  idleSince: Instant;
  requestsAnswered: number;
  request: Request | null;
  /** When a turn that no message asked for began. */
  ownTurnSince: number | null;
  /** When the run is ended if an interrupted turn still goes on. */
  interruptBy: number | null;
  jobs: { id: string; label: string; since: number }[];
  unknown: Blocker | null;
  /** A teardown asked for from outside the policy. */
  retiring: "evicted" | "pressure" | "requested" | null;
  fences: number;
  /** Why the last fence failed, and when the next may be tried. */
  refusal: { blocker: Blocker; count: number; retryAt: number } | null;
  flushError: string | null;
}

export type Phase =
  /** `deadline` is `null` until the processes exist. */
  { name: "starting"; from: number; deadline: number | null } | { name: "active" } | Fenced | Stopping;

export interface Fenced {
  name: "fenced";
  fence: number;
  stage: "proving" | "flushing";
  despiteJobs: boolean;
  /** A harness is setting a turn aside. Only its next process can take that up, so a decision waits for that one. */
  parking: boolean;
  deadline: number;
}

export interface Stopping {
  name: "stopping";
  reason: EndReason;
  sideProcesses: SideProcessFate;
  /** It went through the fence. */
  safe: boolean;
  /** A question was open. The agent takes our EOF for a refusal, so what it goes on to say is no answer. */
  asking: boolean;
  /** What went wrong with the run. */
  error: string | null;
  /** A failed resume that policy answers with a new conversation, so that it counts against nothing. */
  excused: boolean;
  /** It exited cleanly after an answer. If it never read the next request, it was between requests and did not crash. */
  tidy: boolean;
  stuck: { error: string; count: number; retryAt: number | null } | null;
}

export interface Request {
  /** `null` once the control plane has forgotten the message. */
  id: string | null;
  seq: number;
  since: number;
  /** The time left, as of `countingFrom`. The clock stands while a person is asked. */
  leftMs: number | null;
  countingFrom: number | null;
  toolCalls: number;
  cancelled: boolean;
  /** An earlier run read it and parked it, so it can never count as unread. */
  resumed: boolean;
}

export interface OpenApproval {
  id: string;
  question: Question;
  since: number;
  /** Made, and not yet told to the agent. */
  decision: Decision | null;
}

/** An order that takes time, as the steps that are left of it. The host's own errands have no `seq`. */
export interface Errand {
  seq: number | null;
  type: RequestOrder["type"];
  steps: ErrandStep[];
}

export type ErrandStep =
  | { do: "stop" }
  | { do: "start" }
  | { do: "endTurn" }
  | { do: "vacate" }
  | { do: "reap"; strangers: boolean; ticket: number | null }
  | { do: "switch"; session: string | null; workspace: string | null };

/** What the instance would do now if the host had room. */
export interface Want {
  to: "start" | "answer" | "retire";
  since: number;
  /** Only an `expected` message asks for it. */
  speculative: boolean;
  /** Only `always` asks for it, in a pool with a limit. It takes a place that nobody needs. */
  standby: boolean;
  held: string | null;
}

export function newInstance(assignment: Assignment, now: Instant): Instance {
  return {
    address: assignment.address,
    agent: assignment.agent,
    key: assignment.key,
    epoch: assignment.epoch,
    applied: 0,
    standing: assignment.closed ? "closed" : "open",
    vacated: false,
    override: assignment.override,
    config: 0,
    state: "cold",
    reason: null,
    since: now.wall,
    generation: assignment.generation,
    runs: [],
    queue: [],
    struck: [],
    struckAhead: false,
    parked: null,
    approvals: [],
    asked: 0,
    leases: [],
    attachments: [],
    typedAt: null,
    expected: null,
    errands: [],
    want: null,
    session: assignment.session === null ? null : { id: assignment.session, used: true, memo: null },
    freshBecause: null,
    workspace: assignment.workspace,
    timerAt: null,
    limitedUntil: null,
    failures: 0,
    failedAt: null,
    error: null,
    sideProcesses: [],
    reapFrom: null,
    reaping: null,
    reaps: 0,
    startMs: null,
    slowestStartMs: 0,
    lastBytes: null,
    usage: { inputTokens: 0, outputTokens: 0, costUsd: null },
    traits: { version: null, auth: null, mcpServers: null },
  };
}

export const isOneshot = (run: Run): boolean => run.conversation !== null;
export const isInTurn = (run: Run): boolean => run.request !== null || run.ownTurnSince !== null;
export const isParking = ({ runs }: Instance): boolean =>
  runs.some(({ phase }) => phase.name === "fenced" && phase.parking);
