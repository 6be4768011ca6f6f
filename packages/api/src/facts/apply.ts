import type { Fact } from "@torpor/core/lifecycle/facts";
import { isCurrent } from "@torpor/core/link/receive";
import type { InstanceRow } from "@torpor/db/schema/instances";
import type { Act } from "../events/transact.ts";
import { storeHistory } from "./history.ts";
import { storeProgress } from "./progress.ts";
import { storeApprovals, storeLeases, storeOutcomes } from "./requests.ts";

/** A locked instance that is on the reporting host, or once was. */
export type Subject = Pick<InstanceRow, "address" | "host" | "epoch" | "runTokenHash">;

export type FactOf<Type extends Fact["type"]> = Extract<Fact, { type: Type }>;

/** Stores a batch of one host's facts and its new ack, with a statement for each kind that the batch holds. */
export async function applyFacts(
  act: Act,
  link: { host: string; acked: number },
  subjects: Subject[],
  all: Fact[],
): Promise<void> {
  const byAddress = new Map(subjects.map((subject) => [subject.address, subject]));
  const history: Fact[] = [];
  const current: Fact[] = [];
  for (const fact of all) {
    const subject = byAddress.get(fact.address);
    if (!subject) continue;
    const counts = isCurrent(fact, link.host, subject);
    if (counts) current.push(fact);
    if (counts || fact.epoch < subject.epoch) history.push(fact);
  }
  const only = <Type extends Fact["type"]>(type: Type): FactOf<Type>[] =>
    current.filter((fact): fact is FactOf<Type> => fact.type === type);

  await storeHistory(act, link.host, history);
  await storeProgress(act, link, byAddress, current);
  await storeApprovals(act, link.host, only("asked"), only("void"));
  await storeLeases(act, link.host, only("lease"));
  await storeOutcomes(act, only("outcome"));
}
