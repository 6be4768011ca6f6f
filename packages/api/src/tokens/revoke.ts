import { quote } from "@torpor/core/address/quote";
import { tokens } from "@torpor/db/schema/tokens";
import { and, eq, ne } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { changed, tokensEnded } from "../bus/topics.ts";
import { notFound } from "../errors.ts";
import { recordEvents } from "../events/record.ts";
import type { Plane } from "../plane.ts";
import { type Token, viewToken } from "./list.ts";

/** Ends a token, with its browser sessions and open sockets on every server. */
export async function revokeToken(plane: Plane, caller: Caller, { id }: { id: string }): Promise<Token> {
  const now = plane.now();
  const row = await plane.db.transaction(async (tx) => {
    const [found] = await tx
      .select()
      .from(tokens)
      .where(and(eq(tokens.id, id), ne(tokens.role, "host")))
      .for("update");
    if (!found) throw notFound(`There is no token ${quote(id)}. List them with: torpor token ls`);
    if (found.revokedAt) return found;
    const revokedAt = new Date(now);
    await tx.update(tokens).set({ revokedAt }).where(eq(tokens.id, id));
    const summary = `Revoked the ${found.role} token ${found.name}`;
    await recordEvents(tx, [{ at: now, type: "token_revoked", actor: caller.actor, summary, data: { id } }]);
    return { ...found, revokedAt };
  });
  plane.bus.publish(tokensEnded, [row.hash]);
  plane.bus.publish(changed, { lists: ["tokens", "events"] });
  return viewToken(row, now);
}
