import { type TokenRow, tokens } from "@torpor/db/schema/tokens";
import { ne } from "drizzle-orm";
import type { Plane } from "../plane.ts";

export interface Token extends Pick<TokenRow, "id" | "name" | "role" | "scope"> {
  status: "active" | "expired" | "revoked";
  createdAt: string;
  expiresAt: string | null;
  revokedAt: string | null;
}

/** The tokens of people and webhooks, oldest first. A host's comes and goes with its host. */
export async function listTokens(plane: Plane): Promise<Token[]> {
  const rows = await plane.db.select().from(tokens).where(ne(tokens.role, "host")).orderBy(tokens.createdAt, tokens.id);
  return rows.map((row) => viewToken(row, plane.now()));
}

export function viewToken({ id, name, role, scope, createdAt, expiresAt, revokedAt }: TokenRow, now: number): Token {
  const expired = expiresAt !== null && expiresAt.getTime() <= now;
  return {
    id,
    name,
    role,
    scope,
    status: revokedAt ? "revoked" : expired ? "expired" : "active",
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    revokedAt: revokedAt?.toISOString() ?? null,
  };
}
