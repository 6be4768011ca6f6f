import { digest } from "@torpor/core/digest";
import type { Notifier } from "@torpor/core/manifest/notifiers";
import type { Database } from "@torpor/db/database";
import { agents } from "@torpor/db/schema/agents";
import { instances } from "@torpor/db/schema/instances";
import { and, eq, inArray, sql } from "drizzle-orm";
import type { Plane } from "../plane.ts";
import { settingsOf } from "../sources/config.ts";

export interface Destination {
  notifier: Notifier;
  /** The agent whose manifest has it, or `null` for the fleet's. */
  owner: string | null;
  /** Equal for all notifiers that write to one place, so that they share its order and its rate limit. */
  lane: string;
}

/** The fleet's notifiers, and those of an agent, or else of every agent that has an instance on a host. */
export async function destinationsFor(
  plane: Plane,
  db: Database,
  about: { agent: string | null; host?: string | null },
): Promise<Destination[]> {
  const fleet = settingsOf(plane).config.notifiers.map((notifier) => destination(notifier, null));
  const onHost =
    about.host && db.select({ agent: instances.agent }).from(instances).where(eq(instances.host, about.host));
  const concerned = about.agent ? eq(agents.name, about.agent) : onHost && inArray(agents.name, onHost);
  if (!concerned) return fleet;

  const rows = await db
    .select({ name: agents.name, path: agents.path, source: agents.source })
    .from(agents)
    .where(and(concerned, sql`spec like '%"notifiers":[{%' and spec not like '%"scratch":true%'`));
  const { parseNotifiers } = await import("@torpor/core/manifest/parse");
  const own = rows.flatMap((row) => {
    try {
      return parseNotifiers(row).map((notifier) => destination(notifier, row.name));
    } catch (error) {
      // A manifest that another version accepted must not silence everyone else's notifiers.
      plane.log.error({ err: error, agent: row.name }, "An agent's notifiers can't be read");
      return [];
    }
  });
  return [...fleet, ...own];
}

function destination(notifier: Notifier, owner: string | null): Destination {
  const { events, rate_limit_minutes, ...place } = notifier;
  return { notifier, owner, lane: digest(JSON.stringify(place)).slice(0, 32) };
}
