import type { Status } from "../lifecycle/facts.ts";
import type { Desired } from "../manifest/spec.ts";

/** What the control plane knows that may keep an instance's messages waiting. */
export interface Circumstances {
  agent: string;
  desired: Desired;
  host: string | null;
  unplaced: string | null;
  reachable: boolean;
  status: Pick<Status, "state" | "waiting" | "blockers"> | null;
}

/** Why demand is not being served, if there is more to it than taking turns. */
export function obstacle({ agent, desired, host, unplaced, reachable, status }: Circumstances): string | null {
  if (desired === "paused") return `${agent} is paused. Go on with: torpor unpause ${agent}`;
  if (host === null) return unplaced ?? "it has no host yet";
  if (!reachable) return `its host ${host} is unreachable`;
  return status?.waiting ?? null;
}

/** Why a queued message is not being answered. There is always a reason. */
export function whyQueued(circumstances: Circumstances): string {
  const { status, host } = circumstances;
  const blockedBy = (kind: string) => status?.blockers.find((blocker) => blocker.kind === kind);
  const question = blockedBy("approval");
  return (
    obstacle(circumstances) ??
    (question && `a question waits for a person (${question.detail}). See: torpor approvals`) ??
    (blockedBy("turn") && "an earlier turn is in progress") ??
    (status?.state === "active" ? `it is on its way to ${host}` : "the instance is starting")
  );
}
