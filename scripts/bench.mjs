// `npm run bench [name...] [size=value...]`. The peers have a lockfile of their own, outside the product's.
import { spawnSync } from "node:child_process";
import { root } from "./build/checkout.mjs";
import { peers } from "./build/steps.mjs";

await peers.ifChanged();
const command = [process.execPath, "--import", "./bench/node_modules/tsx/dist/loader.mjs", "bench/main.ts"];
const { status } = spawnSync("scripts/isolated", [...command, ...process.argv.slice(2)], {
  cwd: root,
  stdio: "inherit",
});
process.exit(status ?? 1);
