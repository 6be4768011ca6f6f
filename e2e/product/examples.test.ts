import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
// The examples work on the checkout around them, so they get one of their own.
const checkout = rig.folder("checkout");
const cache = join(checkout, "test-results");

beforeAll(async () => {
  cpSync(fileURLToPath(new URL("../../examples", import.meta.url)), join(checkout, "examples"), { recursive: true });
  for (const folder of ["docs", "test-results"]) mkdirSync(join(checkout, folder));
  writeFileSync(join(checkout, "docs/birds.md"), "# Birds\n\nA swift sleeps aloft.\n\nA poorwill sleeps all winter.\n");
  await rig.json("apply", join(checkout, "examples"));
});

test("the Claude Code example is valid, and is applied only by name", async () => {
  const names = async () => (await rig.api.agents.list.query()).map(({ name }) => name);
  expect(await names()).toEqual(["disk-report", "janitor", "librarian", "tally"]);
  expect(await rig.json("apply", join(checkout, "examples/claude-code.toml"))).toMatchObject([{ name: "coder" }]);
});

test("the librarian puts the best passage first", async () => {
  const { output } = await rig.send("librarian", "who sleeps in winter");
  expect(output).toMatch(/^\S+birds.md:5\n {2}A poorwill/);
});

test("the tally keeps a total per key through going cold", async () => {
  await Promise.all([rig.send("tally/tea", "2"), rig.send("tally/coffee", "09")]);
  await rig.api.instances.suspend.mutate({ address: "tally/tea" });

  expect(await rig.send("tally/tea", "-5")).toMatchObject({ output: "tea: -3", generation: 2 });
  expect(await rig.send("tally/coffee", "lots")).toMatchObject({ status: "failed" });
});

test("the janitor deletes only once it is allowed to", async () => {
  for (const decision of ["deny", "allow"] as const) {
    const answered = rig.send("janitor");
    const { id, title } = await until("its question", async () => (await rig.api.approvals.list.query({}))[0]);
    expect(title).toContain(cache);
    await rig.api.approvals.decide.mutate({ id, decision });
    expect((await answered).status).toBe("answered");
    expect(existsSync(cache)).toBe(decision === "deny");
  }
});

test("the disk report names the largest folders", async () => {
  expect((await rig.send("disk-report")).output).toMatch(/% full.*MiB {2}examples/s);
});
