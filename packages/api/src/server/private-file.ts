import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Replaces a file at a stroke with JSON that only its owner can read. */
export function writePrivateJson(path: string, value: unknown): void {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, `${JSON.stringify(value)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, path);
}
