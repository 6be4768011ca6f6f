import { quote } from "@torpor/core/address/quote";
import { begin } from "@torpor/core/schedule/step";
import type { Message } from "@torpor/core/views";
import { schedules } from "@torpor/db/schema/schedules";
import { and, eq } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { notFound, refused } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { fire } from "./fire.ts";
import { saveStep } from "./save.ts";

/** Runs a schedule out of turn. Its next run stays where it was. */
export async function runScheduleNow(
  plane: Plane,
  caller: Caller,
  { agent, id }: { agent: string; id: string },
): Promise<Message> {
  const { row, attempt } = await transact(plane, caller, async (act) => {
    const itself = and(eq(schedules.agent, agent), eq(schedules.id, id));
    const [row] = await act.tx.select().from(schedules).where(itself).for("update");
    if (!row) throw notFound(`${agent} has no schedule ${quote(id)}. See: torpor schedule ls`);
    if (row.state.current) {
      throw refused(`The schedule ${id} of ${agent} has a run that hasn't ended. See: torpor messages ${row.address}`);
    }
    const state = begin(row.state, act.now, true);
    await saveStep(act, row, { state, news: [] }, act.now);
    const summary = `${caller.actor} ran the schedule ${id} of ${agent}`;
    act.record({ type: "schedule.requested", address: row.address, summary, data: { schedule: id } });
    return { row, attempt: state.current };
  });
  return fire(plane, row, attempt);
}
