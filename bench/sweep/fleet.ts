import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";
import { type Population, populate } from "../kit/populate.ts";
import { startRig } from "../kit/rigs.ts";

/** `agent` with its instances and history on one host, `asker` with a schedule, and a second host to move to. */
export async function startFleet(population: Population): Promise<Rig> {
  const rig = await startRig("postgres");
  await populate(rig, population);
  const schedules = [{ id: "yearly", type: "expression", expression: "0 0 1 1 *" }];
  await rig.scripted("asker", { manifest: { schedules } });
  await rig.agentd("second");
  return rig;
}

/** Has `asker` ask a question, decides it, and waits for the end of that turn. */
export async function withQuestion(rig: Rig, decide: (id: string) => Promise<unknown>): Promise<void> {
  const asking = rig.send("asker", { ask: { title: "May I?" } });
  await decide((await until("the question", async () => (await rig.api.approvals.list.query())[0])).id);
  await asking;
}
