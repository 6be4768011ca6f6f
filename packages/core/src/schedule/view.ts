import type { Timing } from "../manifest/spec.ts";
import type { Ending } from "./state.ts";

/** A schedule in the public JSON. */
export interface ScheduleView {
  agent: string;
  id: string;
  /** The instance that gets its messages. */
  address: string;
  timing: Timing;
  /** The timing for a person, such as `every 15m`. */
  when: string;
  /** `null` if it runs only on request. */
  nextAt: string | null;
  retryAt: string | null;
  /** The run that is waiting or being answered. */
  running: { dueAt: string; messageId: string | null } | null;
  last: (Ending & { dueAt: string; endedAt: string; messageId: string | null }) | null;
  /** It has failed since it last succeeded. */
  failing: boolean;
}
