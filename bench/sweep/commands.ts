import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Daemon } from "../../e2e/rig/daemon.ts";
import { untilSettled } from "../kit/settled.ts";
import { withQuestion } from "./fleet.ts";
import type { Stopwatch } from "./stopwatch.ts";

export async function runCommands({ rig, run }: Stopwatch): Promise<void> {
  const idOf = async (...line: [string, ...string[]]): Promise<string> => JSON.parse(await run(...line, "--json")).id;
  const folder = join(rig.dir, "agents/agent");

  const listings = ["--help", "ls", "ls --json", "agents", "hosts", "events", "approvals", "lease ls", "token ls"];
  for (const line of [...listings, "schedule ls", "rollout ls", "scan", "doctor", "open --json", "mcp"])
    await run(line);
  for (const verb of ["wake", "show", "attach", "messages", "logs", "interrupt", "restart"]) await run(verb, "agent/0");
  const message = await idOf("send", "agent/0");
  for (const verb of ["wait", "retry"]) await run(verb, message);
  const lease = await idOf("lease take", "agent/0", "--for", "1h");
  await run("lease extend", lease, "--for", "1h");
  await run("lease release", lease);
  for (const verb of ["suspend", "receipts", "reap", "close"]) await run(verb, "agent/0");
  await run("move", "agent/2");
  await run("adopt", "agent/3", "--session", randomUUID());

  await withQuestion(rig, (id) => run("approve", id));
  await withQuestion(rig, (id) => run("deny", id));
  await withQuestion(rig, (id) => run("answer", id, "Yes"));
  await run("schedule run", "asker", "yearly");
  await run("prove", "asker");

  await run("pause", "agent");
  await run("cancel", (await rig.post("agent/1")).id);
  await run("unpause", "agent");
  for (const verb of ["apply", "run"]) await run(verb, folder);
  await run("reload");
  await rig.apply("spare", { script: "true" });
  await run("remove", "spare");
  await run("token revoke", await idOf("token create", "--role", "viewer"));
  for (const verb of ["add", "drain", "remove"]) await run(`host ${verb}`, "spare");

  const rollout = await idOf("rollout start", "--select", "name=agent", "--set", "lifecycle.max_invocations=7");
  for (const verb of ["show", "pause", "resume", "abort"]) await run(`rollout ${verb}`, rollout);
}

/** Stops `torpor up` in both ways, and starts it again. */
export async function restart(watch: Stopwatch): Promise<void> {
  const up = watch.rig.daemons[0] as Daemon;
  for (const stop of [() => watch.run("down"), () => watch.api.system.stop.mutate()]) {
    await stop();
    await up.program.ended;
    await watch.time("torpor up", () => up.start());
    await untilSettled(watch.rig);
  }
}
