import prettyMs from "pretty-ms";
import type { View } from "./draft.ts";
import type { Instance } from "./instance.ts";
import type { Blocker, BlockerKind } from "./words.ts";

const DOING: Record<BlockerKind, string> = {
  turn: "is in a turn",
  job: "is still running a job",
  approval: "is waiting for an approval",
  attachment: "has someone attached",
  lease: "is kept live by a lease",
  unflushed: "has work that is not flushed",
  unknown: "can't prove that it is idle",
};

export const duration = (ms: number): string => prettyMs(Math.max(0, ms), { unitCount: 2, secondsDecimalDigits: 1 });

/** Why a request to stop was refused, and what to do about it. `verb` is the command that was refused. */
export function explainBlockers(address: string, blockers: Blocker[], wall: number, verb: string = "suspend"): string {
  const clauses = blockers.map(({ kind, detail, since }) => {
    const age = wall - since;
    return `${DOING[kind]} (${detail}${age < 1000 ? "" : `, ${prettyMs(age, { compact: true })}`})`;
  });
  const forced = verb === "restart" ? "restart" : "suspend";
  const advice =
    verb === "vacate" ? "Wait, or add --force." : `Wait, or end it with: torpor ${forced} ${address} --force`;
  return `${address} ${clauses.join(", and ")}. ${advice}`;
}

export function explainAlways({ address, agent }: Pick<Instance, "address" | "agent">): string {
  return (
    `${address} has residency "always", so it would start again at once. For a new run: torpor restart ${address}. ` +
    `To keep it down: torpor pause ${agent}. To let it sleep when idle, set residency = "on-demand" under [lifecycle].`
  );
}

/** Why demand can't start the instance, if that is so. */
export function explainNotServing({ instance, agent, shuttingDown }: View): string | null {
  const { address, standing, vacated } = instance;
  if (agent.desired === "paused") return `${instance.agent} is paused. To go on: torpor unpause ${instance.agent}`;
  if (standing === "closed") return `${address} is closed. To reopen it: torpor wake ${address}`;
  if (standing !== "open" || vacated) return `${address} is leaving this host.`;
  return shuttingDown ? "Its host's agentd is shutting down." : null;
}
