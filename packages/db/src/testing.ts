import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { digest } from "@torpor/core/digest";
import postgres from "postgres";
import { knownMigrations } from "./migrate.ts";
import { openStore } from "./open.ts";

export interface TestDatabase {
  /** `undefined` for the embedded database. */
  url: string | undefined;
  drop(): Promise<void>;
}

/** A database of a test's own: on the server that TORPOR_TEST_DATABASE_URL names, or else embedded in `home`. */
export async function createTestDatabase(
  home: string,
  adminUrl: string | null = process.env.TORPOR_TEST_DATABASE_URL ?? null,
): Promise<TestDatabase> {
  if (!adminUrl) {
    await cp(await template(), join(home, "database"), { recursive: true });
    return { url: undefined, drop: () => rm(join(home, "database"), { recursive: true, force: true }) };
  }
  const name = `torpor_test_${randomUUID().replaceAll("-", "")}`;
  await administer(adminUrl, `create database ${name}`);
  const url = new URL(adminUrl);
  url.pathname = name;
  return { url: url.href, drop: () => administer(adminUrl, `drop database ${name} with (force)`) };
}

async function administer(url: string, statement: string): Promise<void> {
  const admin = postgres(url, { max: 1 });
  await admin.unsafe(statement).finally(() => admin.end());
}

/** initdb takes seconds, so it runs once for each state of the schema. */
async function template(): Promise<string> {
  const cache = join(fileURLToPath(import.meta.url), "../../../../node_modules/.cache/torpor");
  const home = join(cache, digest(knownMigrations().join()).slice(0, 16));
  if (!existsSync(home)) {
    const draft = `${home}-${randomUUID()}`;
    await mkdir(draft, { recursive: true });
    await (await openStore({ home: draft, onError: console.error })).close();
    // Another worker may have been quicker.
    await rename(draft, home).catch(() => rm(draft, { recursive: true }));
  }
  return join(home, "database");
}
