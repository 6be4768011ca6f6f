import { readFileSync, writeFileSync } from "node:fs";

/** The file that dotagent keeps per agent and slug. Its scripts read it to learn when they last succeeded. */
interface Heartbeat {
  name: string;
  slug: string;
  args: string[];
  started_at: number;
  finished_at: number | null;
  exit_code: number | null;
  last_success_at: number | null;
}

export function beginHeartbeat(path: string, run: Pick<Heartbeat, "name" | "slug" | "args">, wall: number): void {
  update(path, (last) => ({
    ...run,
    started_at: Math.floor(wall / 1000),
    finished_at: null,
    exit_code: null,
    last_success_at: last.last_success_at ?? null,
  }));
}

export function endHeartbeat(path: string, code: number | null, wall: number): void {
  const now = Math.floor(wall / 1000);
  update(path, (last) => ({ ...last, finished_at: now, exit_code: code, ...(code === 0 && { last_success_at: now }) }));
}

/** The file is a courtesy that the agent may overwrite, so no trouble with it fails a run. */
function update(path: string, change: (last: Partial<Heartbeat>) => Partial<Heartbeat>): void {
  let last: Partial<Heartbeat> = {};
  try {
    last = { ...JSON.parse(readFileSync(path, "utf8")) };
  } catch {}
  try {
    writeFileSync(path, JSON.stringify(change(last)), { mode: 0o600 });
  } catch {}
}
