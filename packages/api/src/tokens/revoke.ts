import { quote } from "@torpor/core/address/quote";
import { storable } from "@torpor/db/columns";
import { tokens } from "@torpor/db/schema/tokens";
import { and, eq, ne } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { tokensEnded } from "../bus/topics.ts";
import { notFound } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { type Token, viewToken } from "./list.ts";

/** Ends a token, with its browser sessions and open sockets on every server. */
export function revokeToken(plane: Plane, caller: Caller, { id }: { id: string }): Promise<Token> {
  return transact(plane, caller, async (act) => {
    const named = and(eq(tokens.id, storable(id)), ne(tokens.role, "host"));
    const [row] = await act.tx.select().from(tokens).where(named).for("update");
    if (!row) throw notFound(`There is no token ${quote(id)}. See them with: torpor token ls`);
    if (row.revokedAt) return viewToken(row, act.now);
    const revokedAt = new Date(act.now);
    await act.tx.update(tokens).set({ revokedAt }).where(named);
    act.lists.add("tokens");
    act.record({ type: "token.revoked", summary: `The ${row.role} token ${row.name} was revoked`, data: { id } });
    act.afterwards.push(() => plane.bus.publish(tokensEnded, [row.hash]));
    return viewToken({ ...row, revokedAt }, act.now);
  });
}
