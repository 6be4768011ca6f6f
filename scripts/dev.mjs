// `npm run dev`: like `npm start`, but a change to the source rebuilds what it touches and restarts the daemons.
// Agents that are busy keep running through that, and the new agentd adopts them.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, watch } from "node:fs";
import { join } from "node:path";
import { root } from "./build/checkout.mjs";
import { serveCheckout } from "./build/serve.mjs";

const SETTLE_MS = 150;
const SOURCES = ["apps/agentd", "apps/cli", "apps/web", "packages/api", "packages/client", "packages/core"]
  .concat("packages/db", "packages/host")
  .map((workspace) => join(root, workspace, "src"));

let up = serveCheckout(process.argv.slice(2));
let queue = Promise.resolve();
let timer;

async function stop() {
  if (up.kill("SIGTERM")) await once(up, "close");
}

async function reload() {
  // A build that fails leaves dist/ as it was, and so the running daemons whole.
  const build = spawnSync(process.execPath, [join(root, "scripts/build.mjs"), "--if-changed"], { stdio: "inherit" });
  if (build.status !== 0) return console.error("The build failed. Waiting for the next change.");
  await stop();
  up = serveCheckout(process.argv.slice(2));
}

for (const folder of [...SOURCES, join(root, "packages/db/migrations")].filter(existsSync)) {
  watch(folder, { recursive: true }, (_, file) => {
    if (file?.endsWith(".test.ts")) return;
    clearTimeout(timer);
    timer = setTimeout(() => (queue = queue.then(reload)), SETTLE_MS);
  });
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => queue.then(stop).then(() => process.exit()));
}
