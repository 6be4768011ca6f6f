import { days, hours } from "@torpor/core/time";
import { signIns } from "@torpor/db/schema/tokens";
import { and, eq, gt } from "drizzle-orm";
import { tokensEnded } from "../bus/topics.ts";
import type { Plane } from "../plane.ts";
import { hashSecret, newSecret } from "./secret.ts";

const LINK_MS = hours(1);
export const SESSION_MS: number = days(30);

/** A link that signs one browser in as the holder of a token, once. */
export async function createSignInLink(plane: Plane, tokenId: string, base: string): Promise<{ url: string }> {
  const code = await grant(plane, tokenId, newSecret("link"), LINK_MS);
  return { url: new URL(`/sign-in?code=${code}`, base).href };
}

/** Gives the secret of a new session, or `null` if the link was used or has expired. */
export async function redeemSignInLink(plane: Plane, code: string): Promise<string | null> {
  if (!code.startsWith("link_")) return null;
  const [link] = await plane.db
    .delete(signIns)
    .where(and(eq(signIns.hash, hashSecret(code)), gt(signIns.expiresAt, new Date(plane.now()))))
    .returning();
  return link ? startSession(plane, link.tokenId) : null;
}

export function startSession(plane: Plane, tokenId: string): Promise<string> {
  return grant(plane, tokenId, newSecret("session"), SESSION_MS);
}

export async function endSession(plane: Plane, secret: string): Promise<void> {
  const ended = await plane.db
    .delete(signIns)
    .where(eq(signIns.hash, hashSecret(secret)))
    .returning();
  if (ended.length > 0) plane.bus.publish(tokensEnded, [hashSecret(secret)]);
}

async function grant(plane: Plane, tokenId: string, secret: string, forMs: number): Promise<string> {
  await plane.db
    .insert(signIns)
    .values({ hash: hashSecret(secret), tokenId, expiresAt: new Date(plane.now() + forMs) });
  return secret;
}
