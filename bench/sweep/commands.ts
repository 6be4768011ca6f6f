import { join } from "node:path";
import type { Rig } from "../../e2e/rig/rig.ts";
import type { Stopwatch } from "./stopwatch.ts";

/** Runs the commands, as a person would and in an order that makes each do its real work. */
export async function runCommands(rig: Rig, watch: Stopwatch): Promise<void> {
  // Paths, addresses and ids are left out of the name.
  const run = (line: string): Promise<string> =>
    watch.time(`torpor ${line.replace(/ (\S*\/\S*|\S*[\da-f]{12})/g, "")}`, async () => {
      const { status, stdout, stderr } = await rig.cli(...line.split(" "));
      if (status !== 0) throw new Error(`torpor ${line} exited with ${status}: ${stderr}`);
      return stdout;
    });
  const idOf = async (line: string): Promise<string> => JSON.parse(await run(`${line} --json`)).id;
  const folder = join(rig.dir, "agents/agent");

  const listings = ["--help", "ls", "ls --json", "agents", "hosts", "events", "approvals", "lease ls", "token ls"];
  for (const line of [...listings, "schedule ls", "rollout ls", "scan", "doctor", "open --json"]) await run(line);
  for (const verb of ["wake", "show", "send", "messages", "logs", "interrupt", "restart"]) await run(`${verb} agent/0`);
  await run(`lease release ${await idOf("lease take agent/0 --for 1h")}`);
  for (const verb of ["suspend", "receipts", "reap", "close"]) await run(`${verb} agent/0`);
  for (const line of ["pause agent", "unpause agent", `apply ${folder}`, "reload", `run ${folder}`]) await run(line);
  await run(`token revoke ${await idOf("token create --role viewer")}`);
  for (const verb of ["add", "drain", "remove"]) await run(`host ${verb} spare`);
}
