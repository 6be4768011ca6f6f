import { hosts } from "@torpor/db/schema/hosts";
import { instances } from "@torpor/db/schema/instances";
import { and, eq, sql } from "drizzle-orm";
import { changed } from "../bus/topics.ts";
import type { Plane } from "../plane.ts";

/** Keeps what holds a host up, which each of its instances shows as its error. */
export async function storeTrouble({ db, bus }: Plane, host: string, trouble: string | null): Promise<void> {
  const differs = and(
    eq(hosts.name, host),
    sql`${hosts.trouble} is distinct from ${sql.param(trouble, hosts.trouble)}`,
  );
  const updated = await db.update(hosts).set({ trouble }).where(differs).returning({ name: hosts.name });
  if (updated.length === 0) return;
  const affected = await db.select({ address: instances.address }).from(instances).where(eq(instances.host, host));
  bus.publish(changed, { addresses: affected.map(({ address }) => address) });
}
