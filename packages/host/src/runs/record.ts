import type { AgentSpec } from "@torpor/core/manifest/spec";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Workspace } from "../workspace/prepare.ts";

/** What is settled when a run starts. It is journalled together with the state that asked for the run. */
export interface RunOrigin {
  address: string;
  generation: number;
  spec: AgentSpec;
  /** Marks and statuses are not synced, so they prove nothing after a reboot. */
  bootId: string;
  /** The message that a one-shot run gets at birth. */
  oneshotSeq: number | null;
  /** Journalled just before the agent is released, with the machine's knowledge that it exists. */
  released: Released | null;
}

export interface Released extends Workspace {
  tokenHash: string;
  heartbeatFile: string;
}

/** What changes as a run goes. The codec's state and the offsets always agree with each other. */
export interface RunProgress {
  enclosure: Enclosure | null;
  codec: unknown;
  stdoutOffset: number;
  stderrOffset: number;
  /** How many bytes have been queued for its stdin. */
  inputEnd: number;
  /** The request in flight, and where it starts in the input. One that an earlier run read starts nowhere. */
  request: { id: string; start: number | null } | null;
}

export const runKey = (address: string, generation: number): string => `${address}#${generation}`;
