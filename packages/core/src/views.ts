import type { Status } from "./lifecycle/facts.ts";
import type {
  BlockerKind,
  EndReason,
  Footprint,
  HarnessTraits,
  MessageStatus,
  Question,
  State,
  Usage,
} from "./lifecycle/words.ts";
import type { HostMemory } from "./link/frames.ts";
import type { AgentSpec, Desired, DriverName, Policy, Residency } from "./manifest/spec.ts";

/** The public JSON. Times are ISO 8601 in UTC, and sizes are bytes. */

export interface Agent {
  name: string;
  desired: Desired;
  pauseReason: string | null;
  /** The manifest as it was applied, and where it was read from. */
  path: string;
  source: string;
  spec: AgentSpec;
  appliedAt: string;
}

export interface Instance extends Footprint {
  address: string;
  agent: string;
  key: string;
  host: string | null;
  driver: DriverName;
  desired: Desired;
  /** As in force, a rollout's override included. */
  residency: Residency;
  override: Partial<Policy> | null;
  state: State;
  reason: string | null;
  since: string;
  generation: number;
  /** The host is unreachable, and this is the last thing known. */
  stale: boolean;
  error: string | null;
  blockers: { kind: BlockerKind; detail: string; since: string }[];
  /** Why its queued messages, or a wake, are not being served. */
  waiting: string | null;
  retiring: Status["retiring"];
  suspendsAt: string | null;
  failures: number;
  retryAt: string | null;
  limitedUntil: string | null;
  timerAt: string | null;
  leasedUntil: string | null;
  pid: number | null;
  sideProcesses: { pid: number; command: string; pssBytes: number; since: string }[];
  /** What its last teardown freed, while it is cold. */
  releasedBytes: number;
  queued: number;
  session: string | null;
  workspace: string | null;
  closedAt: string | null;
  startMs: number | null;
  usage: Usage;
  traits: HarnessTraits;
}

export interface Message {
  id: string;
  address: string;
  status: MessageStatus;
  payload?: unknown;
  output: string | null;
  error: string | null;
  /** Why it is still queued. */
  waiting: string | null;
  source: string;
  actor: string;
  session: string | null;
  generation: number | null;
  toolCalls: number;
  /** In a preview, the payload or the output was cut short. */
  truncated?: boolean;
  createdAt: string;
  startedAt: string | null;
  endedAt: string | null;
}

export interface Receipt {
  address: string;
  generation: number;
  reason: EndReason;
  requestsAnswered: number;
  startedAt: string;
  endedAt: string;
  freed: Footprint;
  error: string | null;
}

export interface Lease {
  id: string;
  address: string;
  owner: string;
  reason: string | null;
  expiresAt: string;
  status: "requested" | "held" | "ended";
}

export interface Approval extends Omit<Question, "key"> {
  id: string;
  address: string;
  status: "pending" | "allowed" | "denied" | "answered" | "void";
  text: string | null;
  decidedBy: string | null;
  createdAt: string;
}

export interface Host {
  name: string;
  reachable: boolean;
  lastSeenAt: string | null;
  containment: string;
  memoryKind: "pss" | "rss";
  draining: boolean;
  labels: Record<string, string>;
  version: string | null;
  platform: string | null;
  memory: HostMemory | null;
  agentBytes: number;
  sideProcessBytes: number;
  instances: number;
}

export interface Event {
  id: number;
  at: string;
  type: string;
  critical: boolean;
  /** Who acted: a token's name, `host:NAME` or `torpor`. */
  actor: string;
  agent: string | null;
  address: string | null;
  host: string | null;
  generation: number | null;
  /** One sentence for a person. */
  summary: string;
  data: Record<string, unknown>;
}
