import { setTimeout as sleep } from "node:timers/promises";
import type { Tables } from "../../e2e/rig/agent-files.ts";
import type { Rig } from "../../e2e/rig/rig.ts";

const QUESTION = { title: "Migrate the staging database?", detail: "npm run db:migrate -- --env staging" };
const REPLY =
  "The retry loop in `charge.ts` sent a new idempotency key on each attempt.\n\n- It now keeps the first key\n- Added a test for a timeout after the charge";

/**
 * A small fleet on two hosts, caught in mid-afternoon. Its agents are scripted stand-ins that hold about as much
 * memory as a harness does; every state and figure is what Torpor measured.
 */
export async function runFleet(rig: Rig): Promise<void> {
  await rig.server();
  await rig.agentd("build-1");
  await rig.agentd("build-2");
  const declare = (name: string, host: string, mebibytes: number, tables: Tables): Promise<unknown> => {
    const ballast = `data:text/javascript,globalThis.held=Buffer.alloc((${mebibytes}+Math.round(Math.random()*40))*2**20,1)`;
    const run = { command: "node", args: ["--import", ballast, "agent.mjs", "{}"] };
    return rig.scripted(name, { manifest: { run, placement: { host }, ...tables } });
  };
  const pool = (key: string): Tables => ({ lifecycle: { key, idle_timeout_seconds: 12, max_instances: 20 } });
  await declare("coder", "build-1", 260, pool("task"));
  await declare("reviewer", "build-2", 170, pool("pull"));
  await declare("support", "build-2", 110, pool("customer"));
  await declare("assistant", "build-1", 140, { lifecycle: { residency: "always" } });
  await declare("deployer", "build-2", 120, {});
  await declare("digest", "build-1", 90, { schedules: [{ id: "morning", type: "cron", hours: [8], minute: 30 }] });

  await rig.send("coder/task-115", { text: REPLY, stderr: "Read 214 files." });
  await rig.send("coder/task-112", { job: "npm test" });
  await rig.send("coder/task-108", {
    shell: "nohup node -e 'require(`http`).createServer().listen(0)' >/dev/null 2>&1 &",
  });
  for (const wave of [
    ["coder/task-97", "coder/task-104", "reviewer/pr-481", "support/acme"],
    ["coder/task-115", "reviewer/pr-486", "support/globex", "support/initech", "digest"],
    ["coder/task-121", "reviewer/pr-490", "reviewer/pr-493"],
  ]) {
    await Promise.all(wave.map((address) => rig.send(address, "Done.")));
    await sleep(8000);
  }
  await rig.api.leases.take.mutate({ address: "coder/task-115", forMs: 4 * 3_600_000, reason: "pairing" });
  await rig.post("coder/task-121", { hold: "the picture" });
  await rig.post("coder/task-121", "And then update the changelog.");
  await rig.post("deployer", { ask: QUESTION });
  await rig.until("reviewer/pr-493", "cold");
  await sleep(12_000);
  const [concern] = await rig.api.fleet.attention.query();
  if (concern) throw new Error(`The fleet is not fit for a picture. ${concern.address}: ${concern.detail}`);
}
