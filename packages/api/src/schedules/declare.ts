import { formatAddress } from "@torpor/core/address/address";
import { DEFAULT_KEY, keyOf } from "@torpor/core/address/key";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { initialState, redeclared } from "@torpor/core/schedule/state";
import type { Database } from "@torpor/db/database";
import { schedules } from "@torpor/db/schema/schedules";
import { and, eq, notInArray } from "drizzle-orm";

/** Brings an agent's schedules in line with its spec, in the transaction that stores the spec. */
export async function declareSchedules(tx: Database, spec: AgentSpec, now: number): Promise<void> {
  const agent = spec.name;
  const declared = spec.scratch ? [] : spec.schedules;
  const ids = declared.map(({ id }) => id);
  await tx.delete(schedules).where(and(eq(schedules.agent, agent), notInArray(schedules.id, ids)));
  if (declared.length === 0) return;

  const rows = await tx.select().from(schedules).where(eq(schedules.agent, agent)).for("update");
  for (const schedule of declared) {
    const known = rows.find(({ id }) => id === schedule.id);
    const change = {
      address: formatAddress({ agent, key: schedule.key === null ? DEFAULT_KEY : keyOf(schedule.key) }),
      schedule,
      state: known ? redeclared(known.state, known.schedule, schedule, now) : initialState(schedule, now),
      version: (known?.version ?? 0) + 1,
      lookAt: new Date(now),
    };
    await tx
      .insert(schedules)
      .values({ agent, id: schedule.id, createdAt: new Date(now), ...change })
      .onConflictDoUpdate({ target: [schedules.agent, schedules.id], set: change });
  }
}

export async function dropSchedules(tx: Database, agent: string): Promise<void> {
  await tx.delete(schedules).where(eq(schedules.agent, agent));
}
