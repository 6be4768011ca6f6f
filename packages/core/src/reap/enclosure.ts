import type { Footprint } from "../lifecycle/words.ts";
import type { Identity } from "./table.ts";

/** All that is known about one run's processes. It is journalled, and outlives the run while side processes do. */
export interface Enclosure {
  id: string;
  home: string;
  /** Nothing recorded here means anything after a reboot. */
  boot: string;
  /** The cgroup's folder. */
  cgroup: string | null;
  wrapper: Identity | null;
  agent: Identity | null;
  sidecars: Identity[];
  ready: Moment | null;
  /** A one-shot command is at work from birth, and its exit is no crash. */
  oneshot: boolean;
  firstTurn: Moment | null;
  lastTurn: Moment | null;
  /** The last scan. */
  runtime: Identity[];
  side: Identity[];
  /** `stopping` from the first signal; `ended` once the runtime is verified gone. */
  phase: "running" | "stopping" | "ended";
  /** Measured before the first signal, so that a retry reports the same. */
  freed: Footprint | null;
}

/** A point in the order of births. */
export interface Moment {
  /** On the process table's clock, which is only good to within `slack`. */
  at: number;
  slack: number;
  /** The newest pid at the time, which orders the births that the clock can't. */
  lastPid: number | null;
  wall: number;
}

/** Pids wrap around at 32,768 or later, so a jump of half that within a moment's slack is a wrap. */
const HALF_THE_PIDS = 16_384;

export function bornAfter({ pid, start }: Identity, moment: Moment): boolean {
  if (moment.lastPid === null || Math.abs(start - moment.at) > moment.slack) return start > moment.at;
  const ahead = pid - moment.lastPid;
  return Math.abs(ahead) < HALF_THE_PIDS ? ahead > 0 : ahead < 0;
}
