import type { Policy } from "../manifest/spec.ts";
import type { Blocker, Decision, Mail, ReapReport } from "./words.ts";

/** Something that the control plane asks of one instance. The host applies each once, in `seq` order. */
export type Order = { seq: number } & OrderBody;

export type OrderBody =
  /** Ends in `message` facts. */
  | { type: "message"; mail: Omit<Mail, "seq"> }
  /** Ends in `lease` facts. Sent again with a later `expiresAt`, it extends the lease. */
  | { type: "lease"; id: string; label: string; expiresAt: number }
  | { type: "release"; id: string }
  /** Lays a rollout's policy over the manifest's, or drops it. */
  | { type: "override"; policy: Partial<Policy> | null }
  | Request;

/** The orders that each end in one `outcome` fact. */
export type Request =
  /** Done once active. It reopens a closed instance. */
  | { type: "wake"; fresh: boolean }
  /** Done once cold. */
  | { type: "suspend"; force: boolean }
  /** Done once the next generation is active. */
  | { type: "restart"; force: boolean }
  /** Done once cold, with its side processes ended. Waiting messages are cancelled. */
  | { type: "close" }
  /** Like `suspend`, but for any residency, and nothing starts again until `resume`. For `move` and `remove`. */
  | { type: "vacate"; force: boolean }
  | { type: "resume" }
  | { type: "interrupt" }
  /** Takes a waiting message out, or interrupts it if it is being answered. */
  | { type: "cancel"; messageId: string }
  | { type: "decide"; approvalId: string; decision: Decision }
  | { type: "reap" }
  /** Continues a conversation that began outside Torpor. */
  | { type: "adopt"; session: string; workspace: string | null };

export type Outcome =
  | { result: "done"; reaped?: ReapReport }
  /** Not now; it may work later. */
  | { result: "refused"; error: string; blockers: Blocker[] }
  | { result: "failed"; error: string };
