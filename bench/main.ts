import { existsSync, readdirSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { fileURLToPath } from "node:url";
import { runCleanups } from "./kit/cleanup.ts";
import { type Finding, printFindings } from "./kit/report.ts";
import { parsedArguments } from "./kit/settings.ts";

const here = fileURLToPath(new URL(".", import.meta.url));
const all = readdirSync(here).filter((name) => existsSync(`${here}/${name}/index.ts`));
const chosen = parsedArguments.names.length > 0 ? parsedArguments.names : all;

const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark named ${unknown}. There are: ${all.join(", ")}`);
  process.exit(2);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => runCleanups().then(() => process.exit(130)));
process.on("uncaughtException", (error) => {
  console.error(error);
  runCleanups().then(() => process.exit(1));
});

const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`);

for (const name of chosen) {
  try {
    const measure: () => Promise<Finding[]> = (await import(`./${name}/index.ts`)).default;
    printFindings(name, await measure());
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  } finally {
    await runCleanups();
  }
}
process.exit();
