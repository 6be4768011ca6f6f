import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program in the checkout, and exits with it if it fails. */
export function run(program, args, { folder = ".", env } = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: join(root, folder),
    // `npm pack` prints the tarball's name on stdout, where scripts expect nothing else.
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...env },
  });
  if (status === 0) return;
  console.error(`${program} ${args.join(" ")} failed${error ? `: ${error.message}` : "."}`);
  process.exit(status ?? 1);
}
