// A graphile-worker in a process of its own, as Torpor's daemons are, with a task for each comparison.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, writeFileSync, writeSync } from "node:fs";
import { Logger, run } from "graphile-worker";

const { connectionString, concurrency, bell, inbox, batched } = JSON.parse(process.argv[2]);
const ring = bell && openSync(bell, "w");
const pm2 = inbox && (await import("pm2")).default;
if (pm2) await new Promise((resolve) => pm2.connect(resolve));

const children = [];
const startChild = () => spawn("sh", ["-c", `while read -r request; do echo '{"output":"done"}'; done`]);

await run({
  connectionString,
  concurrency,
  logger: new Logger(() => () => {}),
  noHandleSignals: true,
  preset: {
    worker: batched ? { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 } : {},
  },
  taskList: {
    ring: () => void writeSync(ring, "\n"),

    async startWithPm2(payload) {
      writeFileSync(inbox, `${JSON.stringify(payload)}\n`);
      await new Promise((resolve, reject) => pm2.restart(0, (error) => (error ? reject(error) : resolve())));
    },

    async askChild(payload) {
      const child = children.pop() ?? startChild();
      child.stdin.write(`${JSON.stringify(payload)}\n`);
      await once(child.stdout, "data");
      children.push(child);
    },
  },
});
process.on("disconnect", () => process.exit());
process.send("ready");
