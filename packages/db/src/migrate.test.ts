import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { knownMigrations, MIGRATIONS_FOLDER, migrate } from "./migrate.ts";
import { openStore } from "./open.ts";
import { query } from "./query.ts";
import { createTestDatabase } from "./testing.ts";

test("the migrations make the schema that the code declares (if not: npm run generate -w packages/db)", async () => {
  const { generateDrizzleJson, generateMigration } = createRequire(import.meta.url)("drizzle-kit/api");
  const files = readdirSync(new URL("./schema", import.meta.url));
  const schema = Object.assign(
    {},
    ...(await Promise.all(files.map((file) => import(`./schema/${file.slice(0, -3)}.ts`)))),
  );
  const last = readdirSync(join(MIGRATIONS_FOLDER, "meta"))
    .filter((name) => name.endsWith("_snapshot.json"))
    .sort()
    .at(-1);
  const snapshot = JSON.parse(readFileSync(join(MIGRATIONS_FOLDER, "meta", last), "utf8"));

  expect(await generateMigration(snapshot, generateDrizzleJson(schema))).toEqual([]);
});

test("servers that start together migrate once, and a database from a newer build is refused", async () => {
  const home = mkdtempSync(join(tmpdir(), "torpor-"));
  const { url, drop } = await createTestDatabase(home);
  const stores = await Promise.all(
    Array.from({ length: url ? 4 : 1 }, () => openStore({ home, url, onError: console.error })),
  );
  onTestFinished(async () => {
    await Promise.all(stores.map((store) => store.close()));
    await drop();
    rmSync(home, { recursive: true });
  });
  const { db } = stores[0];
  expect(await query(db, "select from drizzle.__drizzle_migrations")).toHaveLength(knownMigrations().length);

  await query(db, "insert into drizzle.__drizzle_migrations (hash, created_at) values ('later', 1)");
  await expect(migrate(db)).rejects.toThrow(/newer or different build/);
});

test("a server that can't be reached is named, without its password", async () => {
  const opening = openStore({ home: tmpdir(), url: "postgres://me:hunter2@/fleet?host=/nonexistent", onError() {} });
  await expect(opening).rejects.toThrow(/^Can't open the database fleet at (?!.*hunter2)/);
});
