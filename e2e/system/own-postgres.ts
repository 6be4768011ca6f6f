import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = "/usr/lib/postgresql";

/** A Postgres that a test may crash. It listens only on a socket in its own folder, and refuses to run as root. */
export function startOwnPostgres(): { url: string; crash(): void; start(): void } {
  const folder = mkdtempSync(join(tmpdir(), "torpor-postgres-"));
  execFileSync("chown", ["nobody:", folder]);
  const bins = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const env = { PATH: [...bins, process.env.PATH].join(":"), PGDATA: join(folder, "data") };
  const run = (...command: string[]): void =>
    void execFileSync("setpriv", ["--reuid=nobody", "--regid=65534", "--clear-groups", ...command], {
      env,
      cwd: folder,
    });

  const start = (): void => run("pg_ctl", "start", "--log=log", "-o", `-h '' -k ${folder}`);
  const crash = (): void => run("pg_ctl", "stop", "--mode=immediate");
  run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync");
  start();
  onTestFinished(() => {
    if (existsSync(join(env.PGDATA, "postmaster.pid"))) crash();
    rmSync(folder, { recursive: true });
  });
  return { url: `postgres://postgres@/postgres?host=${folder}`, crash, start };
}
