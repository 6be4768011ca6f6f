import { randomBytes } from "node:crypto";
import type { Database } from "@torpor/db/database";
import { type TokenRow, tokens } from "@torpor/db/schema/tokens";
import { hashSecret, newSecret } from "../auth/secret.ts";

type Terms = Pick<TokenRow, "role"> & Partial<Pick<TokenRow, "name" | "scope" | "expiresAt">>;

/** Makes a token and stores its hash. The secret is returned here and can never be read again. */
export async function storeToken(db: Database, terms: Terms, now: number): Promise<{ row: TokenRow; secret: string }> {
  const id = randomBytes(6).toString("hex");
  const secret = newSecret(terms.role === "host" ? "host" : "torpor");
  const row: TokenRow = {
    id,
    hash: hashSecret(secret),
    role: terms.role,
    name: terms.name ?? `${terms.role}-${id.slice(0, 6)}`,
    scope: terms.scope ?? null,
    createdAt: new Date(now),
    expiresAt: terms.expiresAt ?? null,
    revokedAt: null,
  };
  await db.insert(tokens).values(row);
  return { row, secret };
}
