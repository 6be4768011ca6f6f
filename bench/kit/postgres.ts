import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { afterwards } from "./cleanup.ts";

const DEBIAN = "/usr/lib/postgresql";

/** Makes sure that TORPOR_TEST_DATABASE_URL names a Postgres that syncs every commit, starting one if it is unset. */
export async function requirePostgres(): Promise<void> {
  process.env.TORPOR_TEST_DATABASE_URL ||= await startPostgres();
  const sql = postgres(process.env.TORPOR_TEST_DATABASE_URL);
  const off = await sql`select name from pg_settings where name in ('fsync', 'synchronous_commit') and setting = 'off'`;
  await sql.end();
  if (off[0]) throw new Error(`That Postgres has ${off[0].name} off, and figures without durability mean nothing.`);
}

async function startPostgres(): Promise<string> {
  const dir = mkdtempSync(join(tmpdir(), "torpor-bench-postgres-"));
  const version = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort().at(-1) : undefined;
  // Postgres refuses to run as root.
  const asRoot = process.getuid?.() === 0;
  if (asRoot) execFileSync("chown", ["postgres", dir]);
  const run = (tool: string, ...args: string[]): void => {
    const command = [version ? join(DEBIAN, version, "bin", tool) : tool, "-D", dir, ...args];
    const [program = "", ...rest] = asRoot ? ["runuser", "-u", "postgres", "--", ...command] : command;
    execFileSync(program, rest, { cwd: dir, stdio: ["ignore", "ignore", "inherit"] });
  };

  const port = await freePort();
  afterwards(() => rmSync(dir, { recursive: true }));
  run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale");
  run("pg_ctl", "start", "-l", join(dir, "log"), "-o", `-h 127.0.0.1 -p ${port} -k ${dir} -N 200`);
  afterwards(() => {
    run("pg_ctl", "stop", "-m", "immediate");
    delete process.env.TORPOR_TEST_DATABASE_URL;
  });
  return `postgres://postgres@127.0.0.1:${port}/postgres`;
}

function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}
