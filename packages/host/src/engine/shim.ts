import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MARKER } from "../containment/marker.ts";
import { unless } from "../processes/errno.ts";
import { quote } from "../runs/script.ts";

/** Puts a `torpor` in `binDir` that runs this very CLI, so that an agent finds it however it was installed. */
export function writeShim(binDir: string, cliPath: string): void {
  const path = join(binDir, "torpor");
  // A harness may start its MCP servers with little but PATH. Unmarked, the CLI would take the home's admin token.
  const mark = `export ${MARKER}="\${${MARKER}:-unknown}"`;
  const text = `#!/bin/sh\n${mark}\nexec ${quote(process.execPath)} ${quote(cliPath)} "$@"\n`;
  if (unless(["ENOENT"], () => readFileSync(path, "utf8")) === text) return;
  mkdirSync(binDir, { recursive: true });
  // Agents that outlived the last agentd may be running the old one.
  writeFileSync(`${path}.new`, text, { mode: 0o700 });
  renameSync(`${path}.new`, path);
}
