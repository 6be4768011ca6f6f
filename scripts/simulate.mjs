// Usage: npm run simulate -- [SEEDS] [FIRST]
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const [count, first] = [process.argv[2] ?? "10000", process.argv[3] ?? "1"].map(Number);
if (![count, first].every((value) => Number.isInteger(value) && value > 0)) {
  console.error("Usage: npm run simulate -- [SEEDS] [FIRST], both whole numbers above zero.");
  process.exit(2);
}

const contents = `
  import { parentPort, workerData } from "node:worker_threads";
  import { simulate } from "@torpor/core/simulation/simulate";
  parentPort.postMessage(simulate(...workerData));`;
const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
const { outputFiles } = await build({ stdin, bundle: true, platform: "node", write: false });

const share = Math.ceil(count / availableParallelism());
const runs = [];
for (let done = 0; done < count; done += share) {
  const worker = new Worker(outputFiles[0].text, {
    eval: true,
    workerData: [first + done, Math.min(share, count - done)],
  });
  runs.push(new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject)));
}

try {
  const totals = {};
  for (const seen of await Promise.all(runs))
    for (const [what, times] of seen) totals[what] = (totals[what] ?? 0) + times;
  console.table(Object.fromEntries(Object.entries(totals).sort()));
  console.log(`${count} seeds from ${first} kept every promise.`);
} catch (error) {
  process.stderr.write(`${error.message}\n`, () => process.exit(1));
}
