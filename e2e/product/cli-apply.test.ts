import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Agent, Instance } from "@torpor/core/views";
import { expect, test } from "vitest";
import { writeAgent } from "../rig/agent-files.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const echo = { script: "echo hello" };
const names = async () => (await rig.api.agents.list.query()).map(({ name }) => name);

test("a path may be a manifest, its folder or a folder of folders, and applying twice changes nothing", async () => {
  const many = rig.folder("many");
  writeAgent(join(many, "a"), "many-a", echo);
  writeAgent(join(many, "b"), "many-b", echo);
  const folder = rig.write("by-folder", echo);
  const file = join(rig.write("by-file", echo), "agent.toml");
  symlinkSync(folder, join(rig.dir, "alias"));

  expect(await rig.cli("apply", "many", folder, file, "alias")).toMatchObject({ status: 0, stderr: "" });
  const listed = (await rig.json<Instance[]>("ls")).map(({ address, state }) => `${address} ${state}`);
  expect(listed).toEqual(["by-file cold", "by-folder cold", "many-a cold", "many-b cold"]);
  expect((await rig.cli("apply", file)).stdout).toBe("by-file unchanged\n");
});

test("bad manifests are each named with their cause, and the good ones are applied", async () => {
  const mixed = rig.folder("mixed");
  const add = (name: string, manifest: string) => join(writeAgent(join(mixed, name), name, { manifest }), "agent.toml");
  const typo = add("a", '[agent]\nname = "typo"\n[run]\ncomand = "sh"\n');
  const huge = add("b", `# ${"x".repeat(300_000)}`);
  const binary = add("c", "");
  writeFileSync(binary, Buffer.from([0xff, 0xfe, 0x5b, 0]));
  const pipe = add("d", "");
  rmSync(pipe);
  execFileSync("mkfifo", [pipe]);
  add("e", '\ufeff[agent]\r\nname = "windows"\r\n[run]\r\ncommand = "sh"\r\n');

  const { status, stdout, stderr } = await rig.cli("apply", mixed, "nowhere", rig.folder("empty"));
  expect(status).toBe(2);
  expect(stdout).toMatch(/^windows \w+\n$/);
  expect(stderr).toMatch(new RegExp(`${typo}:4: .*command`));
  expect(stderr).toMatch(new RegExp(`${huge}: .*256 KiB`));
  expect(stderr).toMatch(new RegExp(`${binary}: .*utf-8`));
  expect(stderr).toContain(`${pipe}: it is not a regular file`);
  expect(stderr).toContain("nowhere does not exist");
  expect(stderr).toContain("empty has no agent.toml");
  expect(await names()).not.toContain("typo");
});

test("a TZ that has no name refuses only a schedule that needs one", async () => {
  const schedules = [{ id: "morning", type: "cron", hours: [8] }];
  const folders = [rig.write("timeless", echo), rig.write("timed", { ...echo, manifest: { schedules } })];
  expect(await rig.spawn(["apply", ...folders], { env: { TZ: "Nowhere/Else" } }).ended).toEqual({
    status: 2,
    stdout: "timeless created\n",
    stderr: expect.stringContaining('"TZ=Nowhere/Else" is not a time zone'),
  });
});

test("two manifests that declare one name are both refused", async () => {
  const twins = rig.folder("twins");
  const [first, second] = ["a", "b"].map((folder) => writeAgent(join(twins, folder), "twin", echo));
  writeAgent(join(twins, "c"), "only-child", echo);

  const { status, stderr } = await rig.cli("apply", twins);
  expect(status).toBe(2);
  expect(stderr).toContain(`${first}/agent.toml and ${second}/agent.toml each declare twin`);
  expect(await names()).toContain("only-child");
  expect(await names()).not.toContain("twin");
});

test("reload keeps the spec and the run of an agent whose manifest is broken, and retires the others", async () => {
  const path = join((await rig.scripted("kept")).folder, "agent.toml");
  await rig.scripted("retired");
  const good = readFileSync(path, "utf8");
  await Promise.all([rig.send("kept"), rig.send("retired")]);
  const { pid } = await rig.show("kept");

  for (const damage of [
    () => writeFileSync(path, good.slice(0, good.indexOf("kept") + 2)),
    () => writeFileSync(path, ""),
    () => writeFileSync(path, good.replace('"kept"', '"renamed"')),
    () => rmSync(path),
  ]) {
    damage();
    const { status, stderr } = await rig.cli("reload");
    expect(status).toBe(2);
    expect(stderr).toContain(path);
  }

  await rig.until("retired", "cold");
  expect(await rig.api.receipts.list.query({ address: "retired" })).toMatchObject([{ reason: "config_changed" }]);
  expect(await rig.send("kept", "still here")).toMatchObject({ output: "still here", generation: 1 });
  expect(await rig.show("kept")).toMatchObject({ pid });
  expect((await rig.json<Agent[]>("agents")).find(({ name }) => name === "kept")?.source).toBe(good);
  expect(await names()).not.toContain("renamed");
});

test("remove refuses a busy agent until it is forced", async () => {
  await rig.scripted("doomed");
  await rig.send("doomed", { job: "endless" });

  expect((await rig.cli("remove", "doomed")).status).toBe(3);
  expect(await rig.cli("remove", "doomed", "--force")).toMatchObject({ status: 0, stdout: "doomed removed\n" });
  expect((await rig.cli("show", "doomed")).status).toBe(2);
});
