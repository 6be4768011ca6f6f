import type { Fact } from "../lifecycle/facts.ts";
import type { Order } from "../lifecycle/orders.ts";
import type { Expectation, Footprint, ReapReport, SideProcess } from "../lifecycle/words.ts";
import type { AgentSpec, Desired, Policy } from "../manifest/spec.ts";

/** Hosts and control planes work together only when this is equal. */
export const LINK_VERSION: number = 1;
/** By default, each end sends something at least this often, and gives the link up after three silent periods. */
export const HEARTBEAT_MS: number = 5000;
/** With this header a server accepts a WebSocket, and names the period that both ends keep. */
export const HEARTBEAT_HEADER: string = "torpor-heartbeat-ms";

/** What a host says when it connects. */
export interface Hello {
  linkVersion: number;
  version: string;
  /** Changes when the host's home is wiped. */
  homeId: string;
  /** The database that the host last spoke to, and the last outbox entry that it confirmed. */
  databaseId: string | null;
  acked: number;
  /** The last order applied for each instance, which shows whether the database has gone back in time. */
  applied: { address: string; epoch: number; seq: number }[];
  containment: string;
  /** Without /proc, sizes are RSS. */
  memoryKind: "pss" | "rss";
  platform: string;
  labels: Record<string, string>;
  memory: HostMemory;
}

export interface HostMemory {
  totalBytes: number;
  availableBytes: number;
  swapTotalBytes: number;
  swapUsedBytes: number;
  /** The share of the last ten seconds in which some task stalled on memory, from 0 to 100. */
  stallPercent: number | null;
  budgetBytes: number | null;
}

export interface AgentIntent {
  spec: AgentSpec;
  desired: Desired;
  /** Grows with every change, also across a removal. The highest wins. */
  revision: number;
  /** Runs that were started under another value are retired (`config_changed`). */
  config: number;
}

/** An instance placed on a host. All but `address` and `epoch` only seed a host that doesn't know this epoch. */
export interface Assignment {
  address: string;
  agent: string;
  key: string;
  /** Never used twice for one address, also across a removal. */
  epoch: number;
  generation: number;
  session: string | null;
  workspace: string | null;
  closed: boolean;
  override: Partial<Policy> | null;
}

/** Every unsettled order of an instance with a `seq` above `after`, oldest first. */
export interface Orders {
  assignment: Assignment;
  after: number;
  orders: Order[];
}

/** Intent, from the control plane. A connection starts with a snapshot, and an agent comes before its instances. */
export type Intent =
  | {
      type: "snapshot";
      databaseId: string;
      /** The database was restored or replaced: the host drops the orders it holds, keeps its runs, and reports afresh. */
      reset: boolean;
      /** The last outbox entry that the database holds. */
      acked: number;
      agents: AgentIntent[];
      /** Complete: the host ends and forgets any other. */
      instances: Orders[];
    }
  | { type: "agent"; agent: AgentIntent }
  | ({ type: "orders" } & Orders)
  /** The placement with this epoch is over: end its runs and forget it. */
  | { type: "dismiss"; address: string; epoch: number };

/** All that goes down a link. Only intent is durable. */
export type Down =
  | Intent
  | { type: "heartbeat" }
  /** `messageId` names a message that is being committed, and may never be. */
  | { type: "expect"; address: string; reason: Expectation; messageId?: string }
  /** Answered by an `answer` signal. */
  | { type: "ask"; id: string; ask: Ask }
  /** Answered by `data` signals until either side closes it. Streams end with the connection. */
  | { type: "open"; id: string; stream: Stream }
  | { type: "input"; id: string; input: StreamInput }
  | { type: "close"; id: string }
  /** The host was removed: it ends its runs and exits. */
  | { type: "removed" };

/** One atomic step of a host. Entries are numbered from 1 without gaps for the life of its home. */
export interface Entry {
  seq: number;
  facts: Fact[];
}

/** What goes up outside the outbox: never stored on the host, and never sent twice. */
export type Signal =
  /** Doubles as the heartbeat. It lists instances that have a run or a side process. */
  | {
      type: "sample";
      memory: HostMemory;
      instances: Sample[];
      /** What holds the whole host up, such as a full disk. A fact could not say so, since facts need the disk. */
      trouble?: string;
    }
  /** Live text of the turn in progress. */
  | { type: "progress"; address: string; messageId: string | null; text: string }
  | { type: "answer"; id: string; value: unknown; error: string | null }
  | { type: "data"; id: string; text: string }
  | { type: "closed"; id: string; error: string | null };

export interface Sample extends Footprint {
  address: string;
  /** The footprint counts only while this generation is not cold. */
  generation: number;
  sideProcesses: SideProcess[];
}

export interface ProcessNode {
  pid: number;
  parent: number | null;
  command: string;
  threads: number;
  pssBytes: number;
  role: "wrapper" | "agent" | "sidecar" | "side";
}

/** A coding agent's process tree that Torpor doesn't manage. */
export interface Unmanaged extends Footprint {
  pid: number;
  harness: string;
  folder: string | null;
  startedAt: number;
  devServers: { pid: number; command: string; pssBytes: number }[];
}

/** Questions that change nothing, each with its answer. */
export interface Asks {
  measure: { ask: { address: string }; answer: { sample: Sample | null; tree: ProcessNode[] } };
  reapPlan: { ask: { address: string }; answer: ReapReport };
  logs: { ask: { address: string; lines: number }; answer: { text: string } };
  /** The last screen of a `terminal` instance. */
  screen: { ask: { address: string }; answer: { text: string | null } };
  /** What the host lacks to run an agent. With `version`, the harness is asked for its own. */
  probe: { ask: { spec: AgentSpec; version: boolean }; answer: { lacks: string[]; version: string | null } };
  scan: { ask: Record<never, never>; answer: Unmanaged[] };
}

export type Ask = { [Type in keyof Asks]: { type: Type } & Asks[Type]["ask"] }[keyof Asks];

export type Stream =
  /** The last `lines` of the log, then all that follows. */
  | { type: "logs"; address: string; lines: number }
  /** An attachment that carries no data, for a chat. */
  | { type: "hold"; address: string; actor: string }
  /** An attachment to the run's terminal, or to a new shell in its workspace. */
  | { type: "terminal"; address: string; actor: string; shell: boolean; columns: number; rows: number };

export type StreamInput = { type: "keys"; text: string } | { type: "resize"; columns: number; rows: number };
