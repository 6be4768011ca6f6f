import type { Database } from "@torpor/db/database";
import { tokens } from "@torpor/db/schema/tokens";
import { and, eq, isNull } from "drizzle-orm";
import { storeToken } from "./store.ts";

export async function issueHostToken(tx: Database, host: string, now: number): Promise<string> {
  return (await storeToken(tx, { role: "host", name: host }, now)).secret;
}

/** Whoever shows one afterwards is told that the host was removed. Publish the result as `tokensEnded`. */
export async function revokeHostTokens(tx: Database, host: string, now: number): Promise<string[]> {
  const revoked = await tx
    .update(tokens)
    .set({ revokedAt: new Date(now) })
    .where(and(eq(tokens.role, "host"), eq(tokens.name, host), isNull(tokens.revokedAt)))
    .returning({ hash: tokens.hash });
  return revoked.map(({ hash }) => hash);
}
