// What only a terminal has. All that it shares with the other drivers is in conformance.test.ts.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { startMockModel } from "./mock-model.ts";
import { Seat, waitingFor } from "./seat.ts";

const rig = await sharedRig();
const model = await startMockModel();
afterAll(() => model.stop());

const options = ["red", "green"].map((label) => ({ label, description: label }));
const colour = { question: "Which colour?", header: "Colour", options };

test.concurrent("Claude Code's plans and questions are answered from Torpor, and its settings stay untouched", async () => {
  const seat = await Seat.open(rig, model, "terminal-claude-code", "asker", {
    run: { args: ["--permission-mode", "plan"] },
  });
  const settings = () => readFileSync(join(seat.home, ".claude/settings.json"), "utf8");
  const before = settings();
  const plan = await seat.post("CALL ExitPlanMode {}");
  expect(await seat.approval()).toMatchObject({ title: "Approve the plan" });
  await seat.decide("allow");
  expect((await seat.ended(plan)).output).toContain("approved");

  const questions = [{ ...colour, multiSelect: false }];
  const question = await seat.post(`CALL AskUserQuestion ${JSON.stringify({ questions })}`);
  expect(await seat.approval()).toMatchObject({ kind: "question", options: ["red", "green"] });
  await seat.decide("answer", "teal");
  expect((await seat.ended(question)).output).toContain("teal");

  expect((await seat.send("!touch bang")).status).toBe("answered");
  for (const text of ["exit", "Look in C:\\"])
    expect(await seat.send(text)).toMatchObject({ status: "answered", generation: 1 });
  expect([existsSync(seat.path("bang")), settings()]).toEqual([false, before]);
});

test.concurrent("a message is never typed into Claude Code's dialog, and after /clear the new conversation is resumed", async () => {
  const seat = await Seat.open(rig, model, "terminal-claude-code", "dialog");
  const state = join(seat.home, ".claude.json");
  writeFileSync(state, JSON.stringify({ ...JSON.parse(readFileSync(state, "utf8")), hasSeenAutoDefaultNudge: false }));
  await rig.api.instances.wake.mutate({ address: seat.name });
  await seat.until(({ blockers }) => blockers.some(({ detail }) => detail.includes("dialog open")));
  const message = await seat.post("MARKold\nand MARKmore");
  const attached = rig.spawn(["attach", seat.name], { input: null });
  await until("the dialog", () => attached.stdout.includes("default"));
  attached.child.stdin?.write("\x1b");
  expect((await seat.ended(message)).output).toBe("saw:MARKold,MARKmore");
  await attached.kill("SIGTERM");

  expect((await seat.send("/clear")).status).toBe("answered");
  await seat.send("MARKnew");
  await seat.suspend(true);
  expect((await seat.send("and now?")).output).toBe("saw:MARKnew");
});

test.concurrent("a suspend is refused while Claude Code's last turn is not in its transcript", async () => {
  const seat = await Seat.open(rig, model, "terminal-claude-code", "unsaved");
  await seat.send("MARKold");
  await seat.suspend();
  await seat.apply({ env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1" } });
  await seat.send("MARKnew");
  await expect(seat.suspend()).rejects.toThrow(/a turn that is not in its transcript/);
});

test.concurrent("OMP's questions are answered from Torpor, and a command that a person runs in it is a job", async () => {
  const seat = await Seat.open(rig, model, "terminal-omp", "omp");
  const question = await seat.post(`CALL ask ${JSON.stringify({ questions: [{ id: "c", ...colour }] })}`);
  expect(await seat.approval()).toMatchObject({ kind: "question", options: ["red", "green"] });
  await seat.decide("answer", "teal");
  expect((await seat.ended(question)).output).toContain("teal");

  const attached = rig.spawn(["attach", seat.name], { input: null });
  await until("its screen", () => attached.stdout.includes("teal"));
  attached.child.stdin?.write(`!${waitingFor("done")}`);
  await until("the draft", () => attached.stdout.includes("0.05"));
  attached.child.stdin?.write("\r");
  await seat.blockedBy("job");
  writeFileSync(seat.path("done"), "");
  await seat.until(({ blockers }) => blockers.every(({ kind }) => kind !== "job"));
});
