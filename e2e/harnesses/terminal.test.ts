import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { startMockModel } from "./mock-model.ts";
import { manifestFor, prepareHarness } from "./pinned.ts";

const rig = await sharedRig();
const model = await startMockModel();
afterAll(() => model.stop());

/** Declares a harness in its interactive mode, as a user who has been through its first-run questions has it. */
async function interactive(kind: "claude-code" | "omp", name: string, firstRun = false) {
  const home = rig.folder(name);
  const harness = prepareHarness(kind, { home, modelUrl: model.url });
  const settings = join(home, kind === "omp" ? ".omp/agent/config.yml" : ".claude.json");
  const before = JSON.parse(readFileSync(settings, "utf8"));
  const answers =
    kind === "omp"
      ? { startup: { ...before.startup, setupWizard: false } }
      : {
          hasCompletedOnboarding: true,
          hasSeenAutoDefaultNudge: !firstRun,
          customApiKeyResponses: { approved: ["dummy"], rejected: [] },
          projects: { [harness.cwd]: { hasTrustDialogAccepted: true } },
        };
  writeFileSync(settings, JSON.stringify({ ...before, ...answers }));
  const lifecycle = '[lifecycle]\nresidency = "on-demand"\nstartup_timeout_seconds = 120';
  await rig.apply(name, {
    manifest: manifestFor(name, harness, lifecycle).replace(`driver = "${kind}"`, 'driver = "terminal"'),
  });
  return { ...harness, home };
}

/** The harness may still be winding down from its turn, and says so. */
const suspend = (address: string) =>
  until(`${address} to go cold`, () => rig.api.instances.suspend.mutate({ address }));
const blockedBy = (address: string, kind: string) =>
  rig.until(address, ({ blockers }) => blockers.some((blocker) => blocker.kind === kind));
const answerTo = ({ id }: { id: string }) => rig.api.messages.wait.query({ id });

describe.each(["claude-code", "omp"] as const)("interactive %s", (kind) => {
  test("proves that it is idle, resumes its conversation, and gets a lost transcript back", async () => {
    const name = `${kind}-recall`;
    const { transcripts } = await interactive(kind, name);
    expect((await rig.send(name, "Remember MARKone\nand MARKtwo")).output).toBe("saw:MARKone,MARKtwo");
    const { session, sideProcesses } = await suspend(name);
    expect(sideProcesses).toEqual([]);
    expect((await rig.api.instances.screen.query({ address: name })).text).toContain("MARKone");

    rmSync(transcripts, { recursive: true });
    expect(await rig.send(name, "MARKthree")).toMatchObject({ output: "saw:MARKone,MARKtwo,MARKthree", generation: 2 });
    expect((await suspend(name)).session).toBe(session);
  });

  test("is held by a background job until its follow-up turn, and a turn can be interrupted", async () => {
    const name = `${kind}-job`;
    const { cwd, home } = await interactive(kind, name);
    if (kind === "claude-code") {
      writeFileSync(
        join(home, ".claude/settings.json"),
        JSON.stringify({ permissions: { defaultMode: "default", allow: ["Bash"] } }),
      );
    }
    await rig.send(name, "BACKGROUND until [ -e go ]; do sleep 0.1; done");
    await blockedBy(name, "job");
    expect((await rig.cli("suspend", name)).status).toBe(3);
    const asked = model.requests.length;
    writeFileSync(join(cwd, "go"), "");
    await until("the follow-up turn", () => model.requests.length > asked);
    await rig.until(name, ({ blockers }) => blockers.every(({ kind }) => kind !== "job"));

    const held = await rig.post(name, `HOLD ${name.replaceAll("-", "")}`);
    await until("the turn", () => model.requests.at(-1)?.prompt.includes("HOLD"));
    await rig.api.instances.interrupt.mutate({ address: name });
    expect((await answerTo(held)).status).toBe("interrupted");
    model.release(name.replaceAll("-", ""));
    expect((await rig.send(name, "MARKafter")).output).toBe("saw:MARKafter");
    expect(await suspend(name)).toMatchObject({ state: "cold", generation: 1 });
  });
});

test("Claude Code's permission prompts become approvals, and its settings stay untouched", async () => {
  const { cwd, home } = await interactive("claude-code", "asker");
  const settings = readFileSync(join(home, ".claude/settings.json"), "utf8");
  for (const decision of ["allow", "deny"] as const) {
    const message = await rig.post("asker", `RUN touch ${decision}`);
    const approval = await until(
      "the approval",
      async () => (await rig.api.approvals.list.query({ address: "asker" }))[0],
    );
    expect(approval.title).toBe(`Bash: touch ${decision}`);
    await rig.api.approvals.decide.mutate({ id: approval.id, decision });
    expect((await answerTo(message)).status).toBe("answered");
  }
  expect((await rig.send("asker", "!touch bang")).status).toBe("answered");
  expect(["allow", "deny", "bang"].map((file) => existsSync(join(cwd, file)))).toEqual([true, false, false]);
  expect(readFileSync(join(home, ".claude/settings.json"), "utf8")).toBe(settings);
});

test("a message is never typed into Claude Code's dialog, and after /clear the new conversation is resumed", async () => {
  await interactive("claude-code", "dialog", true);
  await rig.api.instances.wake.mutate({ address: "dialog" });
  await rig.until("dialog", ({ blockers }) => blockers.some(({ detail }) => detail.includes("dialog open")));
  const message = await rig.post("dialog", "MARKold");
  const attached = rig.spawn(["attach", "dialog"], { input: null });
  await until("the dialog", () => attached.stdout.includes("default"));
  attached.child.stdin?.write("\x1b");
  expect((await answerTo(message)).output).toBe("saw:MARKold");
  await attached.kill("SIGTERM");

  expect((await rig.send("dialog", "/clear")).status).toBe("answered");
  await rig.send("dialog", "MARKnew");
  await rig.api.instances.suspend.mutate({ address: "dialog", force: true });
  expect((await rig.send("dialog", "and now?")).output).toBe("saw:MARKnew");
});
