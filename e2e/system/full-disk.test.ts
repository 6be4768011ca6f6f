import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { KiB, MiB } from "@torpor/core/limits";
import { expect, onTestFinished, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

/** Puts a small file system of its own on a folder, keeping what is in it. */
function smallDisk(folder, megabytes) {
  execFileSync("mv", [folder, `${folder}.before`]);
  execFileSync("mkdir", [folder]);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m,mode=700`, "tmpfs", folder]);
  onTestFinished(() => execFileSync("umount", ["--lazy", folder]));
  execFileSync("cp", ["-a", `${folder}.before/.`, folder]);
  const filler = join(folder, "filler");
  return {
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(megabytes * MiB))).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
  };
}

test("while a host's disk is full nothing is delivered or torn down, and afterwards all of it is, once", async () => {
  const rig = await ownRig();
  await rig.server();
  const home = rig.folder("small");
  const disk = smallDisk(home, 8);
  const agentd = await rig.agentd("host", { home });
  const [reader, sleeper] = [await rig.scripted("reader"), await rig.scripted("sleeper", { quiesce: false })];
  await Promise.all([rig.send("reader", "before"), rig.send("sleeper")]);
  const [{ pid }] = sleeper.frames();

  disk.fill();
  // More than the journal has set aside.
  const message = await rig.post("reader", { text: "during", pad: "x".repeat(600 * KiB) });
  await rig.until("reader", ({ error }) => error?.includes("no space left"));
  await expect(rig.api.instances.suspend.mutate({ address: "sleeper", timeoutMs: 1000 })).rejects.toThrow();
  expect([reader.texts(), isAlive(pid)]).toEqual([["before"], true]);

  await agentd.restart();
  await agentd.until("its link", () => agentd.program.stderr.includes("Connected"));
  expect([reader.texts(), isAlive(pid)]).toEqual([["before"], true]);

  disk.free();
  expect(await rig.api.messages.wait.query({ id: message.id })).toMatchObject({ output: "during", generation: 1 });
  await rig.until("sleeper", ({ state, error }) => state === "cold" && error === null);
  expect([reader.texts(), isAlive(pid)]).toEqual([["before", "during"], false]);
});

test("when the control plane's disk is full a send is refused, and all that was acknowledged survives", async () => {
  const rig = await ownRig();
  const disk = smallDisk(rig.home, 128);
  const server = await rig.server();
  await rig.agentd();
  const agent = await rig.scripted("reader");
  const acknowledged = [await rig.send("reader", "before")];

  disk.fill();
  let refused = null;
  for (let n = 0; refused === null; n++) {
    const pad = crypto.getRandomValues(Buffer.alloc(30 * KiB)).toString("hex");
    await rig.post("reader", { text: `${n}`, pad }).then(
      (message) => acknowledged.push(message),
      (error) => (refused = error),
    );
  }
  expect(refused.message).toMatch(/space|disk/i);

  await server.kill();
  disk.free();
  await server.start();
  await until("the last message", async () => (await rig.send("reader", "after")).output);
  const endings = await Promise.all(acknowledged.map(({ id }) => rig.api.messages.get.query({ id })));
  expect(agent.texts()).toEqual([...endings.map(({ output }) => output), "after"]);
});
