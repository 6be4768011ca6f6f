import { seconds } from "@torpor/core/time";
import { instances } from "@torpor/db/schema/instances";
import { signIns, type TokenRow, tokens } from "@torpor/db/schema/tokens";
import { eq, sql } from "drizzle-orm";
import { Alarm } from "../bus/alarm.ts";
import { missed } from "../bus/bus.ts";
import { runTokenStored, tokensEnded } from "../bus/topics.ts";
import { ApiError, unauthorized } from "../errors.ts";
import { type Plane, perPlane } from "../plane.ts";
import type { Caller } from "./caller.ts";
import { hashSecret } from "./secret.ts";

export interface Identity {
  caller: Caller;
  /** It ends when one of these is among `tokensEnded`, or at `expiresAt`. */
  hashes: string[];
  expiresAt: number;
}

/** A secret, and the way in that it was shown to. */
export interface Credential {
  secret: string;
  source: "cli" | "mcp" | "dashboard" | "http";
}

interface Grant extends Omit<Identity, "caller"> {
  token: TokenRow;
}

/** A revocation reaches every server's cache at once. This bounds the delay should that nudge be lost. */
const TRUST_MS = seconds(5);
/** A run can use its token a moment before its host has reported it. */
const RUN_TOKEN_WAIT_MS = seconds(2);

export async function identify(plane: Plane, { secret, source }: Credential): Promise<Identity> {
  const hash = hashSecret(secret);
  if (secret.startsWith("run_")) return identifyRun(plane, hash);
  const { token, hashes, expiresAt } = await grantsOf(plane)(hash, secret.startsWith("session_"));
  if (expiresAt <= plane.now()) throw unauthorized("This token has expired. Ask an admin for a new one.");
  return { caller: callerOf(token, source), hashes, expiresAt };
}

function callerOf({ id, role, name, scope }: TokenRow, source: string): Caller {
  if (role === "host") return { kind: "host", host: name, actor: `host:${name}`, source: "host" };
  if (role === "webhook") return { kind: "webhook", tokenId: id, scope: scope ?? "", actor: name, source: "http" };
  return { kind: "person", role, tokenId: id, actor: name, source };
}

const grantsOf = perPlane((plane) => {
  // It holds lookups in flight too, so that one which overlaps a revocation is not kept.
  const cache = new Map<string, { grant: Promise<Grant>; until: number; hashes?: string[] }>();
  // Every run that ends has a token that ends, which must not cost the others their place.
  plane.bus.subscribe(tokensEnded, (ended) => {
    for (const [hash, { hashes, until }] of cache) {
      if (!hashes || until < performance.now() || hashes.some((own) => ended.includes(own))) cache.delete(hash);
    }
  });
  plane.bus.subscribe(missed, () => cache.clear());
  return (hash: string, isSession: boolean): Promise<Grant> => {
    const cached = cache.get(hash);
    if (cached && cached.until > performance.now()) return cached.grant;
    const grant = readGrant(plane, hash, isSession);
    const entry: typeof cached = { grant, until: performance.now() + TRUST_MS };
    cache.set(hash, entry);
    grant.then(
      ({ hashes }) => Object.assign(entry, { hashes }),
      () => cache.delete(hash),
    );
    return grant;
  };
});

/** A message after a pause finds its token gone from the cache, so this query is built only once. */
const tokenQueryOf = perPlane(({ db }) =>
  db
    .select()
    .from(tokens)
    .where(eq(tokens.hash, sql.placeholder("hash")))
    .prepare("token_by_hash"),
);

async function readGrant(plane: Plane, hash: string, isSession: boolean): Promise<Grant> {
  const { db } = plane;
  const [session] = isSession ? await db.select().from(signIns).where(eq(signIns.hash, hash)) : [];
  const [token] = session
    ? await db.select().from(tokens).where(eq(tokens.id, session.tokenId))
    : await tokenQueryOf(plane).execute({ hash });
  if (!token) throw unauthorized("This server doesn't know that token.");
  if (token.revokedAt && token.role === "host") {
    throw new ApiError("UNAUTHORIZED", `The host ${token.name} was removed.`, { hostRemoved: true });
  }
  if (token.revokedAt) throw unauthorized("This token was revoked. Ask an admin for a new one.");
  const expiresAt = Math.min(token.expiresAt?.getTime() ?? Infinity, session?.expiresAt.getTime() ?? Infinity);
  return { token, hashes: [hash, token.hash], expiresAt };
}

/** Never cached, so that it ends with the very commit of its run's receipt. */
async function identifyRun({ db, bus }: Plane, hash: string): Promise<Identity> {
  const { address, agent, generation, runTokenHash } = instances;
  const deadline = performance.now() + RUN_TOKEN_WAIT_MS;
  const alarm = new Alarm();
  const stopRinging = alarm.ringOn(bus, runTokenStored(hash));
  try {
    do {
      const [run] = await db.select({ address, agent, generation }).from(instances).where(eq(runTokenHash, hash));
      if (run) {
        return {
          caller: { kind: "run", ...run, actor: run.address, source: "agent" },
          hashes: [hash],
          expiresAt: Infinity,
        };
      }
      await alarm.sleep(250);
    } while (performance.now() < deadline);
  } finally {
    stopRinging();
  }
  throw unauthorized("This token belongs to a run that has ended, or that its host has not reported yet.");
}
