import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { type ModelReply, startMockModel } from "./mock-model.ts";
import { Seat, type SeatOptions, waitingFor } from "./seat.ts";

/** While this is set, the turn that follows a job's end waits for its reply. */
let afterJob: Promise<ModelReply> | undefined;
const model = await startMockModel(({ prompt, history }) =>
  history.includes("MARKchain") && prompt.includes("task-notification") ? afterJob : undefined,
);
const rig = await sharedRig();
afterAll(() => model.stop());

const open = (name: string, options: SeatOptions = {}) =>
  Seat.open(rig, model, "claude-code", name, { lifecycle: { idle_timeout_seconds: 0.3 }, ...options });

const question = { question: "Which colour?", header: "Colour", multiSelect: false };
const options = ["red", "green"].map((label) => ({ label, description: label }));
const ASK = `CALL AskUserQuestion ${JSON.stringify({ questions: [{ ...question, options }] })}`;

// Claude's timers count whole minutes, so these are set first, and run down behind the other tests.
let sleeper: Seat;
let paused: Seat;
let due: Date;
beforeAll(async () => {
  due = new Date(Math.ceil((Date.now() + 25_000) / 60_000) * 60_000);
  // On the hour and the half hour, Claude brings a timer forward by up to 90 seconds.
  if (due.getUTCMinutes() % 30 === 0) due.setUTCMinutes(due.getUTCMinutes() + 1);
  const cron = `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
  const withTimer = async (name: string) => {
    const seat = await open(name, { env: { TZ: "UTC" } });
    // The prompt is spelt with an escape, so that the model sees the word only when the timer fires.
    await seat.send(
      `CALL CronCreate {"cron":"${cron}","recurring":false,"durable":true,"prompt":"\\u0054imer of ${name}"}`,
    );
    await seat.until(({ timerAt }) => timerAt);
    return seat;
  };
  [sleeper, paused] = await Promise.all([withTimer("sleeper"), withTimer("paused")]);
  await rig.api.agents.pause.mutate({ name: paused.name });
});

test("it is told a word, goes cold by itself, and still has the word when a message wakes it", async () => {
  const seat = await open("recall");
  await seat.send("Remember MARKapple");
  const cold = await seat.until("cold");
  expect(cold).toMatchObject({ reason: "idle", processes: 0 });
  const [receipt] = await rig.api.receipts.list.query({ address: seat.name });
  expect(receipt?.freed.pssBytes).toBeGreaterThan(10_000_000);

  expect(await seat.send("What was it?")).toMatchObject({ output: "saw:MARKapple", generation: 2 });
  expect(await seat.show()).toMatchObject({ session: cold.session, traits: { auth: "ANTHROPIC_API_KEY" } });
});

test("a permission prompt and then a job keep it up, and the idle clock waits for the turn after the job", async () => {
  const seat = await open("job");
  const clock = await open("job-clock");
  // Another seat's whole idle cycle shows that the timeout has passed.
  const idleTimeoutPasses = async () => {
    await clock.send("Hello");
    await clock.until("cold");
  };
  const message = await seat.post(`BACKGROUND ${waitingFor("done")}`);
  await seat.blockedBy("approval");
  await idleTimeoutPasses();
  await seat.decide("allow");
  await seat.ended(message);
  await idleTimeoutPasses();
  expect(await seat.show()).toMatchObject({ state: "active", generation: 1, blockers: [{ kind: "job" }] });

  writeFileSync(seat.path("done"), "");
  expect(await seat.until("cold")).toMatchObject({ reason: "idle", generation: 1 });
  const types = (await seat.events()).map(({ type }) => type);
  expect(types.filter((type) => type === "turn" || type === "receipt")).toEqual(["turn", "receipt"]);
});

test("the jobs of a harness that died don't hold the next generation", async () => {
  const seat = await open("crash");
  await seat.sendAndAllow(`BACKGROUND ${waitingFor("never")} # MARKcrash`);
  const { pid } = await seat.blockedBy("job");
  process.kill(pid as number, "SIGKILL");
  expect(await seat.until("cold")).toMatchObject({ reason: "crashed", blockers: [] });

  expect(await seat.send("What happened?")).toMatchObject({ output: "saw:MARKcrash", generation: 2 });
  expect(await seat.until("cold")).toMatchObject({ reason: "idle" });
});

test("every turn that it starts by itself shows as busy, and is recorded", async () => {
  const seat = await open("chain", { run: { args: ["--allowedTools", "Bash"] } });
  await seat.send(`MARKchain\nBACKGROUND ${waitingFor("1")}`);
  for (const job of [1, 2, 3]) {
    let reply = (_: ModelReply) => {};
    afterJob = new Promise((resolve) => {
      reply = resolve;
    });
    writeFileSync(seat.path(`${job}`), "");
    await seat.blockedBy("turn");
    await expect(seat.suspend()).rejects.toMatchObject({ data: { code: "CONFLICT" } });
    reply(job < 3 ? { run: waitingFor(`${job + 1}`), background: true } : { say: "All done" });
    await until(`turn ${job} to be recorded`, async () => (await seat.events("turn")).length === job);
    await seat.until(({ blockers }) => blockers.every(({ kind }) => kind !== "turn"));
  }
  expect(await seat.until("cold")).toMatchObject({ reason: "idle", generation: 1 });
  expect((await seat.events("turn")).at(-1)?.summary).toContain("All done");
});

test("a question is answered after its process has exited, and the same turn goes on", async () => {
  const seat = await open("question");
  await rig.api.leases.take.mutate({ address: seat.name, forMs: 600_000 });
  const message = await seat.post(ASK);
  const approval = await seat.approval();
  expect(approval).toMatchObject({ title: "Which colour?", options: ["red", "green"], coldSafe: true });
  const { pid } = await seat.until((instance) => instance.pid);
  for (const { id } of await rig.api.leases.list.query({ address: seat.name }))
    await rig.api.leases.release.mutate({ id });
  await seat.until("cold");
  expect(isAlive(pid as number)).toBe(false);

  // A wake that brings no answer leaves the question as it was.
  await rig.api.instances.wake.mutate({ address: seat.name });
  await seat.until(({ state, generation }) => state === "cold" && generation === 2);
  const later = await seat.post("MARKlater");
  expect(await seat.approval()).toMatchObject({ id: approval.id, status: "pending" });

  expect((await rig.cli("answer", approval.id, "green")).status).toBe(0);
  const answer = await seat.ended(message);
  expect(answer).toMatchObject({ status: "answered", output: expect.stringContaining('"Which colour?"="green"') });
  expect(answer.output).not.toContain("MARKlater");
  expect(await seat.ended(later)).toMatchObject({ output: "saw:MARKlater" });
});

test("a tool that the manifest lists waits cold, and runs only if it is allowed", async () => {
  const seat = await open("gated", { run: { ask_tools: ["Bash"] } });
  for (const decision of ["deny", "allow"] as const) {
    const message = await seat.post(`RUN echo ${decision} >> log`);
    await seat.approval();
    await seat.until("cold");
    await seat.decide(decision);
    expect(await seat.ended(message)).toMatchObject({ status: "answered" });
  }
  expect(readFileSync(seat.path("log"), "utf8")).toBe("allow\n");
});

test("a decision that races the teardown still continues the call that asked", async () => {
  const seat = await open("race", { run: { ask_tools: ["Bash"] }, lifecycle: {} });
  for (let round = 0; round < 6; round++) {
    const message = await seat.post(`RUN echo round-${round}`);
    const { id } = await seat.approval();
    // It is refused if the decision wins.
    const suspending = seat.suspend().catch(() => {});
    await setTimeout(round * 10);
    await rig.api.approvals.decide.mutate({ id, decision: "allow" });
    expect((await seat.ended(message)).output).toContain(`done:round-${round}`);
    await suspending;
  }
});

test("a plan is approved while it is cold", async () => {
  const seat = await open("plan", { run: { args: ["--permission-mode", "plan"] } });
  const message = await seat.post("CALL ExitPlanMode {}");
  expect(await seat.approval()).toMatchObject({ title: "Approve the plan", coldSafe: true });
  await seat.until("cold");
  await seat.decide("allow");
  expect((await seat.ended(message)).output).toContain("approved");
});

test("a waiting call that is cancelled while it is cold never runs", async () => {
  const seat = await open("cancelled", { run: { ask_tools: ["Bash"] } });
  const { id } = await seat.post("RUN touch ran");
  await seat.approval();
  await seat.until("cold");
  await rig.api.messages.cancel.mutate({ id });

  expect(await seat.send("Never mind, MARKnext")).toMatchObject({ output: expect.stringContaining("saw:MARKnext") });
  expect(await rig.api.approvals.list.query({ address: seat.name })).toEqual([]);
  expect(existsSync(seat.path("ran"))).toBe(false);
});

test("a usage limit is shown with its reset time, and messages wait for it", async () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 3600;
  // The mock model can't set these headers.
  const provider = createServer((_request, response) => {
    response.writeHead(429, {
      "content-type": "application/json",
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": resetsAt,
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    });
    response.end(JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "Limit reached" } }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void provider.close());
  const { port } = (await until("the provider to listen", () => provider.address())) as AddressInfo;
  const env = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
    ANTHROPIC_API_KEY: "",
    CLAUDE_CODE_OAUTH_TOKEN: "dummy",
  };
  const seat = await open("limited", { env });

  expect(await seat.send("Hello")).toMatchObject({ status: "failed", error: expect.stringContaining("limit") });
  await seat.post("Hello again");
  const waiting = await seat.until((instance) => instance.state === "cold" && instance.waiting);
  expect(waiting).toMatchObject({ limitedUntil: new Date(resetsAt * 1000).toISOString(), queued: 1 });
  expect(waiting.waiting).toContain("limit");
});

test("it sleeps until just before its own timer, which fires once", async () => {
  // The two waits are apart because each has its own patience.
  await until("the timer to be near", () => Date.now() > due.getTime() - 60_000);
  await until("the timer's turn", async () => (await sleeper.events("turn")).length > 0);
  expect(await sleeper.until("cold")).toMatchObject({ timerAt: null });
  expect((await sleeper.events("transition")).map(({ data }) => data)).toContainEqual(
    expect.objectContaining({ from: "cold", reason: "timer" }),
  );
  expect(model.requests.filter(({ prompt }) => prompt.includes("Timer of sleeper"))).toHaveLength(1);
  expect(await sleeper.events("timer_missed")).toEqual([]);
});

test("a timer that it could not be woken for is reported", async () => {
  const { timerAt } = await paused.show();
  await until("the timer to pass", () => Date.now() > Math.max(due.getTime(), Date.parse(timerAt ?? "") || 0));
  await rig.api.agents.unpause.mutate({ name: paused.name });
  await paused.send("Hello");
  expect(await paused.events("timer_missed")).toMatchObject([{ critical: true }]);
});
