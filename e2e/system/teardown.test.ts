import { execFileSync, spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { createCgroup, isAlive, removeCgroup } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";
import { AwkwardChildren, UNSEEN } from "./awkward-children.ts";
import { VARIANTS } from "./enclosed.ts";

// Three homes of a user who isn't root, each with another containment.
const rig = await Rig.create({ user: "nobody" });
const cgroup = createCgroup(`delegated-${crypto.randomUUID()}`) as string;
const bin = rig.folder("bin");
const broken = join(bin, "broken");

beforeAll(async () => {
  // What systemd does for `Delegate=yes`.
  execFileSync("chown", ["nobody", cgroup, join(cgroup, "cgroup.procs")]);
  const ps = `#!/bin/sh\n[ ! -e ${broken} ] || { echo no memory >&2; exit 1; }\nexec /bin/ps "$@"\n`;
  writeFileSync(join(bin, "ps"), ps, { mode: 0o755 });
  await rig.server();
  await Promise.all([
    rig.agentd("cgroup", { prefix: ["sh", "-c", 'echo $$ >"$0"; exec "$@"', join(cgroup, "cgroup.procs")] }),
    rig.agentd("proc"),
    rig.agentd("ps", { env: { TORPOR_CONTAINMENT: "ps", PATH: `${bin}:${process.env.PATH}` } }),
  ]);
});
beforeEach(() => onTestFailed(() => console.error(rig.logs())));
afterAll(async () => {
  await rig.stop();
  await removeCgroup(cgroup);
});

test("each containment is found and shown, ends the awkward children, and spares a tmux server", async () => {
  expect((await rig.api.hosts.list.query()).map(({ name, containment }) => [name, containment]).sort()).toEqual(
    VARIANTS.map((variant) => [variant, variant]),
  );
  await Promise.all(
    VARIANTS.map(async (variant) => {
      await rig.scripted(variant, { manifest: { placement: { host: variant } } });
      const children = new AwkwardChildren(rig.folder(`children-${variant}`));
      const tmux = "SHELL=/bin/sh tmux -S tmux.sock -f /dev/null new-session -d -P -F '#{pane_pid}' 'exec sleep 600'";
      const pane = Number((await rig.send(variant, { shell: tmux })).output);
      await rig.send(variant, { shell: children.command });
      await children.started();
      await rig.api.instances.suspend.mutate({ address: variant, force: true });
      expect((await children.survivors()).filter((name) => !UNSEEN[variant].includes(name))).toEqual([]);
      children.stopHopping();
      const { spared } = await rig.api.instances.reap.mutate({ address: variant });
      expect(spared).toContainEqual(expect.objectContaining({ pid: pane, why: expect.stringMatching(/tmux pane/) }));
      expect(isAlive(pane)).toBe(true);
    }),
  );
});

test("a host reports the coding agents that no Torpor manages", async () => {
  const folder = rig.folder("project");
  writeFileSync(join(folder, "claude"), "sleep 600; :\n");
  const { pid } = spawn("sh", ["./claude"], { cwd: folder, env: { PATH: process.env.PATH }, stdio: "ignore" });
  const found = await until("the agent", async () =>
    (await rig.api.hosts.scan.query({ name: "proc" })).find((each) => each.pid === pid),
  );
  expect(found.harness).toBe("claude-code");
});

test("while the process table can't be read, five working agents are neither signalled nor respawned", async () => {
  const agent = await rig.scripted("worker", {
    manifest: { lifecycle: { key: "n" }, gateway: { max_concurrent: 5 }, placement: { host: "ps" } },
  });
  const addresses = [1, 2, 3, 4, 5].map((n) => `worker/${n}`);
  const answers = addresses.map((address) => rig.send(address, { hold: "go", text: "done" }));
  await expect.poll(() => agent.frames("request"), { timeout: 60_000 }).toHaveLength(5);

  writeFileSync(broken, "");
  agent.release("go");
  expect((await Promise.all(answers)).map(({ output }) => output)).toEqual(Array(5).fill("done"));
  const unreadable = expect.stringMatching(/can't be read/);
  expect(
    await Promise.all([
      rig.cli("suspend", "worker/1"),
      rig.cli("reap", "worker/2"),
      rig.cli("suspend", "worker/3", "--force"),
    ]),
  ).toMatchObject([{ status: 3, stderr: unreadable }, { status: 1, stderr: unreadable }, { status: 1 }]);
  expect(agent.frames("hello").map(({ pid }) => isAlive(pid))).toEqual(Array(5).fill(true));

  rmSync(broken);
  await rig.until("worker/3", "cold");
  expect(await rig.show("worker/4")).toMatchObject({ state: "active", generation: 1 });
});
