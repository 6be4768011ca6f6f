// `npm run dev`: like `npm start`, but the dashboard reloads as you type, and any other change restarts the daemons.
// Busy agents run on through that, and the new agentd adopts them.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { root } from "./build/checkout.mjs";
import { serveLiveDashboard } from "./build/live-dashboard.mjs";
import { serveCheckout } from "./build/serve.mjs";

const SETTLE_MS = 150;
const PACKAGES = readdirSync(join(root, "packages")).map((name) => `packages/${name}/src`);
const WATCHED = ["apps/agentd/src", "apps/cli/src", "packages/db/migrations", ...PACKAGES];

let serverPort = 0;
const dashboard = await serveLiveDashboard(() => serverPort);
let up = start();
let queue = Promise.resolve();
let timer;

function start() {
  const started = serveCheckout(["--public-url", dashboard.url, ...process.argv.slice(2)]);
  started.stdout.on("data", (text) => (serverPort = Number(/serving at \S+:(\d+)/.exec(text)?.[1] ?? serverPort)));
  return started;
}

async function stop() {
  if (up.kill("SIGTERM")) await once(up, "close");
}

async function reload() {
  // A build that fails leaves dist/ as it was, and so the running daemons whole.
  const build = spawnSync(process.execPath, ["scripts/build.mjs", "--no-web"], { cwd: root, stdio: "inherit" });
  if (build.status !== 0) return console.error("The build failed. Waiting for the next change.");
  await stop();
  up = start();
}

for (const folder of WATCHED) {
  watch(join(root, folder), { recursive: true }, (_, file) => {
    if (file?.endsWith(".test.ts")) return;
    clearTimeout(timer);
    timer = setTimeout(() => (queue = queue.then(reload)), SETTLE_MS);
  });
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, async () => {
    dashboard.stop();
    await queue.then(stop);
    process.exit();
  });
}
