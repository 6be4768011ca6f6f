import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createCgroup, isAlive, removeCgroup } from "../rig/leftovers.ts";
import { ownRig } from "../rig/vitest.ts";
import { AwkwardChildren, UNSEEN } from "./awkward-children.ts";

/** What systemd does for `Delegate=yes`. Returns a command prefix that runs the rest inside. */
function delegateCgroup(user: string): string[] {
  const cgroup = createCgroup(`delegated-${crypto.randomUUID()}`) as string;
  onTestFinished(() => removeCgroup(cgroup));
  execFileSync("chown", [user, cgroup, join(cgroup, "cgroup.procs")]);
  return ["sh", "-c", 'echo $$ >"$0"; exec "$@"', join(cgroup, "cgroup.procs")];
}

test("for a user who isn't root, each containment is found, shown, and ends the awkward children", async () => {
  const rig = await ownRig({ user: "nobody" });
  await rig.server();
  const hosts = {
    cgroup: { prefix: delegateCgroup("nobody") },
    proc: {},
    ps: { env: { TORPOR_CONTAINMENT: "ps" } },
  };
  const variants = Object.keys(hosts) as (keyof typeof hosts)[];
  for (const variant of variants) {
    await rig.agentd(variant, hosts[variant]);
    await rig.scripted(variant, { manifest: { placement: { host: variant } } });
  }
  expect((await rig.api.hosts.list.query()).map(({ name, containment }) => [name, containment]).sort()).toEqual(
    variants.map((variant) => [variant, variant]),
  );

  await Promise.all(
    variants.map(async (variant) => {
      const children = new AwkwardChildren(rig.folder(`children-${variant}`));
      await rig.send(variant, { shell: children.command });
      await children.started();
      expect((await rig.cli("suspend", variant, "--force")).status).toBe(0);
      expect((await children.survivors()).filter((name) => !UNSEEN[variant].includes(name))).toEqual([]);
      children.stopHopping();
    }),
  );
});

test("while the process table can't be read, five working agents are neither signalled nor respawned", async () => {
  const rig = await ownRig();
  const bin = rig.folder("bin");
  const broken = join(bin, "broken");
  writeFileSync(
    join(bin, "ps"),
    `#!/bin/sh\n[ ! -e ${broken} ] || { echo no memory >&2; exit 1; }\nexec /bin/ps "$@"\n`,
    { mode: 0o755 },
  );
  await rig.up({ env: { TORPOR_CONTAINMENT: "ps", PATH: `${bin}:${process.env.PATH}` } });
  const agent = await rig.scripted("worker", { manifest: { lifecycle: { key: "n" }, gateway: { max_concurrent: 5 } } });
  const addresses = [1, 2, 3, 4, 5].map((n) => `worker/${n}`);
  const answers = addresses.map((address) => rig.send(address, { hold: "go", text: "done" }));
  await expect.poll(() => agent.frames("request"), { timeout: 60_000 }).toHaveLength(5);

  writeFileSync(broken, "");
  agent.release("go");
  expect((await Promise.all(answers)).map(({ output }) => output)).toEqual(Array(5).fill("done"));
  expect(await rig.cli("suspend", "worker/1")).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/can't be read/),
  });
  expect(await rig.cli("reap", "worker/2")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/can't be read/),
  });
  expect(await rig.cli("suspend", "worker/3", "--force")).toMatchObject({ status: 1 });
  expect(agent.frames("hello").map(({ pid }) => isAlive(pid))).toEqual(Array(5).fill(true));

  rmSync(broken);
  await rig.until("worker/3", "cold");
  expect(await rig.show("worker/4")).toMatchObject({ state: "active", generation: 1 });
});
