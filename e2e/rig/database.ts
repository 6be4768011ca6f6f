import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import postgres from "postgres";
import { Server } from "./daemon.ts";
import { BIN, Program } from "./launch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A new database on the Postgres that TORPOR_TEST_DATABASE_URL names. */
export async function createPostgres(): Promise<{ url: string; drop: () => Promise<void> }> {
  const adminUrl = process.env.TORPOR_TEST_DATABASE_URL;
  if (!adminUrl) throw new Error("This needs Postgres. Set TORPOR_TEST_DATABASE_URL to an admin's URL.");
  const asAdmin = async (statement: string): Promise<void> => {
    const sql = postgres(adminUrl, { max: 1, onnotice: () => {} });
    await sql.unsafe(statement).finally(() => sql.end());
  };
  const name = `torpor_${randomUUID().replaceAll("-", "")}`;
  await asAdmin(`create database ${name}`);
  return { url: new URL(name, adminUrl).href, drop: () => asAdmin(`drop database if exists ${name} with (force)`) };
}

/** Copies in an empty embedded database, because making one takes seconds and most of a gigabyte. */
export async function seedEmbedded(home: string): Promise<void> {
  const template = join(ROOT, "node_modules/.cache/torpor-rig", templateKey());
  if (!existsSync(template)) await makeTemplate(template);
  cpSync(template, home, { recursive: true });
}

function templateKey(): string {
  // The built ones, since it is the build that makes the template, and it may be behind the source.
  const migrations = join(ROOT, "dist/assets/packages/db/migrations");
  const hash = createHash("sha256").update(readFileSync(join(ROOT, "node_modules/@electric-sql/pglite/package.json")));
  for (const name of readdirSync(migrations).filter((name) => name.endsWith(".sql"))) {
    hash.update(readFileSync(join(migrations, name)));
  }
  return hash.digest("hex").slice(0, 16);
}

async function makeTemplate(template: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "torpor-template-"));
  const env = { PATH: process.env.PATH, TORPOR_HOME: home };
  const launch = (port: string) => new Program(spawn(process.execPath, [BIN, "server", "--port", port], { env }));
  const server = new Server("the template's server", home, launch);
  await server.start().finally(() => server.kill("SIGTERM"));

  mkdirSync(dirname(template), { recursive: true });
  const draft = mkdtempSync(`${template}-`);
  for (const name of readdirSync(home).filter((name) => existsSync(join(home, name, "PG_VERSION")))) {
    cpSync(join(home, name), join(draft, name), { recursive: true });
  }
  rmSync(home, { recursive: true });
  // Another test file may have made it meanwhile.
  if (existsSync(template)) rmSync(draft, { recursive: true });
  else renameSync(draft, template);
}
