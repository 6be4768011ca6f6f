import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const numbers = (count) => Array.from({ length: count }, (_, n) => String(n));
const inbox = (address) => rig.api.messages.list.query({ address });
const ended = ({ id }) => rig.api.messages.wait.query({ id });
const running = ({ id }) =>
  until("its turn", async () => (await rig.api.messages.get.query({ id })).status === "running");

/** Answers with `ok`, and writes every request to the file `read`. It starts far quicker than Node. */
const LOGGER = `
while IFS= read -r line; do
  case $line in
    *'"kind":"hello"'*) echo '{"kind":"ready","ok":true}' ;;
    *'"kind":"request"'*) printf '%s\\n' "$line" >> "$AGENT_HOME/read"; echo '{"output":"ok"}' ;;
  esac
done`;

test("twenty messages at once to a cold instance make one generation, and all are answered", async () => {
  const agent = await rig.scripted("crowd");
  const answers = await Promise.all(numbers(20).map((text) => rig.send("crowd", text)));

  expect(answers.map(({ output }) => output)).toEqual(numbers(20));
  expect(await rig.show("crowd")).toMatchObject({ state: "active", generation: 1, queued: 0 });
  expect(agent.frames("hello")).toHaveLength(1);
});

test("messages that come before, during and after teardowns are each read once, in order", async () => {
  const folder = await rig.apply("restless", {
    script: LOGGER,
    manifest: {
      lifecycle: { residency: "on-demand", idle_timeout_seconds: 0.01, max_invocations: 7 },
      gateway: { per_minute: 0, max_queued: 200 },
    },
  });
  const pauses = fc.sample(fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 40 })), { seed: 5, numRuns: 200 });
  const sent = [];
  for (const [n, pause] of pauses.entries()) {
    sent.push(await rig.post("restless", String(n)));
    await sleep(pause);
  }
  await ended(sent.at(-1));

  expect(new Set((await inbox("restless")).map(({ status }) => status))).toEqual(new Set(["answered"]));
  const read = readFileSync(join(folder, "read"), "utf8").trim().split("\n");
  expect(read.map((line) => JSON.parse(line).trigger.payload.text)).toEqual(numbers(200));
  expect((await rig.show("restless")).generation).toBeGreaterThanOrEqual(29);
});

test("messages behind a long turn each show as queued, with their age and the reason", async () => {
  const agent = await rig.scripted("slow");
  await running(await rig.post("slow", { hold: "turn" }));
  for (const text of numbers(3)) await rig.post("slow", text);

  const queued = (await inbox("slow")).slice(1);
  const waiting = { status: "queued", waiting: expect.stringMatching(/turn|earlier/), createdAt: expect.any(String) };
  expect(queued).toMatchObject([waiting, waiting, waiting]);
  const { stdout } = await rig.cli("messages", "slow");
  expect(stdout.match(/queued/g)).toHaveLength(3);
  expect(stdout.match(/earlier turn/g)).toHaveLength(3);

  expect(await rig.api.messages.cancel.mutate(queued[1])).toMatchObject({ status: "cancelled" });
  agent.release("turn");
  await ended(queued[2]);
  expect(agent.texts()).toEqual([undefined, "0", "2"]);
});

test("a plain message queues behind an open question, and says so", async () => {
  await rig.scripted("asking");
  const first = await rig.post("asking", { ask: { title: "Which branch?" } });
  const { id } = await until(
    "the question",
    async () => (await rig.api.approvals.list.query({ address: "asking" }))[0],
  );
  const second = await rig.post("asking", "main");
  expect(second.waiting).toMatch(/approval|question/);

  await rig.api.approvals.decide.mutate({ id, decision: "answer", text: "next" });
  expect([(await ended(first)).output, (await ended(second)).output]).toEqual(["allowed: next", "main"]);
});

test("a message whose agent dies after reading it is interrupted, until a person retries it", async () => {
  const agent = await rig.scripted("fragile");
  const message = await rig.send("fragile", {
    text: "once",
    shell: "test -e tried || { touch tried; kill -9 $PPID; }",
  });
  expect(message.status).toBe("interrupted");
  await rig.send("fragile", "next");
  expect(await rig.api.messages.retry.mutate({ id: message.id, wait: true })).toMatchObject({ status: "answered" });
  expect(agent.texts()).toEqual(["once", "next", "once"]);
});

test("a delegator goes cold, and is woken by the result", async () => {
  const boss = await rig.scripted("boss", { manifest: { agent: { delegates: ["worker"] } } });
  const worker = await rig.scripted("worker");
  const delegating = await rig.send("boss", {
    shell: `torpor send worker --no-wait --payload '{"hold":"work","text":"done"}'`,
  });
  expect(delegating).toMatchObject({ status: "answered" });
  await rig.api.instances.suspend.mutate({ address: "boss" });

  worker.release("work");
  const result = await until("the result", () => boss.frames("request")[1]);
  expect(result.trigger).toMatchObject({
    source: "delegation",
    actor: "worker",
    payload: { text: expect.stringContaining("done") },
  });
  expect(await rig.show("boss")).toMatchObject({ generation: 2 });

  // Results go back in order, so a second copy of the one that it waited for would come before the last.
  await rig.send("boss", { shell: "torpor send worker awaited && torpor send worker --no-wait last" });
  await until("the last result", async () => (await inbox("boss")).at(-1).payload.text?.endsWith("last"));
  expect((await inbox("boss")).filter(({ source }) => source === "delegation")).toHaveLength(2);
});

test("a sender who retries with the same key across a crash gets one delivery, and a refused message never comes", async () => {
  const agent = await rig.scripted("retried", { manifest: { gateway: { max_queued: 1 } } });
  const post = (key, payload) =>
    rig.http("/api/messages/retried", {
      method: "POST",
      headers: { "idempotency-key": key },
      body: JSON.stringify(payload),
    });
  await running(await (await post("a", { text: "a", hold: "turn" })).json());
  const { id } = await (await post("b", { text: "b" })).json();
  const refused = await post("c", { text: "c" });
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);

  await rig.daemons[0].restart("SIGKILL");
  expect(await (await post("b", { text: "b" })).json()).toMatchObject({ id });
  agent.release("turn");
  await ended({ id });
  await rig.send("retried", "d");
  expect(agent.texts()).toEqual(["a", "b", "d"]);
});
