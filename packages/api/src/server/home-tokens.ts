import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { hosts } from "@torpor/db/schema/hosts";
import { z } from "zod";
import { systemCaller } from "../auth/caller.ts";
import { identify } from "../auth/identify.ts";
import { ApiError } from "../errors.ts";
import { addHost } from "../hosts/add.ts";
import type { Plane } from "../plane.ts";
import { issueHostToken } from "../tokens/hosts.ts";
import { storeToken } from "../tokens/store.ts";
import { writePrivateJson } from "./private-file.ts";

const savedTokens = z.object({
  admin: z.string().optional(),
  host: z.object({ name: z.string(), token: z.string() }).optional(),
});

type Saved = z.infer<typeof savedTokens>;

/** The admin token of whoever can read this home. It outlives restarts, and is replaced if it is revoked. */
export async function ensureAdminToken(plane: Plane): Promise<string> {
  const { admin } = read(plane);
  return admin && (await works(plane, admin)) ? admin : replaceAdminToken(plane);
}

export async function replaceAdminToken(plane: Plane): Promise<string> {
  const { secret } = await storeToken(plane.db, { role: "admin", name: "admin" }, plane.now());
  save(plane, { admin: secret });
  return secret;
}

/** The host that `up` runs beside this server, added on first use. */
export async function ensureLocalHost(plane: Plane): Promise<{ name: string; token: string }> {
  const saved = read(plane).host;
  if (saved && (await works(plane, saved.token))) return saved;
  const taken = new Set((await plane.db.select({ name: hosts.name }).from(hosts)).map(({ name }) => name));
  // This home's host may have come back from a backup without its token. Any other of that name is another home's.
  const host =
    saved && taken.has(saved.name)
      ? { name: saved.name, token: await issueHostToken(plane.db, saved.name, plane.now()) }
      : await addHost(plane, systemCaller(), { name: saved?.name ?? freeName(taken) });
  save(plane, { host: { name: host.name, token: host.token } });
  return host;
}

function freeName(taken: Set<string>): string {
  const base = /[A-Za-z0-9][\w-]{0,55}/.exec(hostname())?.[0] ?? "local";
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}-${number}`;
  return name;
}

async function works(plane: Plane, secret: string): Promise<boolean> {
  try {
    await identify(plane, { secret, source: "cli" });
    return true;
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
}

const fileOf = ({ home }: Plane): string => join(home, "tokens.json");

function read(plane: Plane): Saved {
  if (!existsSync(fileOf(plane))) return {};
  const text = readFileSync(fileOf(plane), "utf8");
  try {
    return savedTokens.parse(JSON.parse(text));
  } catch {
    throw new Error(`${fileOf(plane)} is damaged. Delete it, and new tokens will be made.`);
  }
}

function save(plane: Plane, change: Saved): void {
  writePrivateJson(fileOf(plane), { ...read(plane), ...change });
}
