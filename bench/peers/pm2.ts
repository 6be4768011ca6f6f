import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { killProcessesUnder } from "../../e2e/rig/leftovers.ts";
import { afterwards } from "../kit/cleanup.ts";

const PM2 = fileURLToPath(new URL("../node_modules/pm2/bin/pm2", import.meta.url));

export interface Pm2 {
  home: string;
  pid: number;
}

/** A pm2 daemon in a temporary home, with `count` programs that each run this `sh` script once. */
export function startPm2(script: string, count = 1): Pm2 {
  const home = mkdtempSync(join(tmpdir(), "torpor-bench-pm2-"));
  afterwards(async () => {
    await killProcessesUnder(home);
    rmSync(home, { recursive: true });
  });
  writeFileSync(join(home, "agent"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const app = { script: join(home, "agent"), interpreter: "none", autorestart: false, vizion: false };
  const apps = Array.from({ length: count }, (_, index) => ({ ...app, name: `agent-${index}` }));
  writeFileSync(join(home, "apps.json"), JSON.stringify({ apps }));

  // Its first run in a home would otherwise ask the network for a newer version.
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PM2_HOME: home,
    PM2_DISABLE_VERSION_CHECK: "true",
    PM2_DISCRETE_MODE: "true",
  };
  execFileSync(process.execPath, [PM2, "start", "apps.json"], { cwd: home, env, stdio: "ignore" });
  return { home, pid: Number(readFileSync(join(home, "pm2.pid"), "utf8")) };
}
