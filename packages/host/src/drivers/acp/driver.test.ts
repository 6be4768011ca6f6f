import { expect, test } from "vitest";
import { Exchange, only } from "../harness/testing.ts";

// The frames are abridged from what opencode 1.19.5 printed.

const LOADS = { loadSession: true };
const initialized = (agentCapabilities) => ({ id: "initialize#", result: { protocolVersion: 1, agentCapabilities } });
const update = (sessionUpdate, more) => ({
  method: "session/update",
  params: { sessionId: "s", update: { sessionUpdate, ...more } },
});
const chunk = (text) => update("agent_message_chunk", { content: { type: "text", text } });
const stopped = (stopReason) => ({ id: "session/prompt#1", result: { stopReason } });
const loaded = { id: "session/load#", result: {} };
const permission = (...kinds) => ({
  id: 0,
  method: "session/request_permission",
  params: { toolCall: { title: "touch a" }, options: kinds.map((kind) => ({ optionId: kind, kind })) },
});

async function inTurn(can = LOADS, manifest = "") {
  const agent = await Exchange.open("acp", { manifest });
  agent.hear(initialized(can), { id: "session/new#", result: { sessionId: "s" } });
  agent.deliver(1);
  return agent;
}

const resuming = (used, memo = null) => Exchange.open("acp", { session: { id: "s", used, memo } });

test("replayed history verifies a resume, and is not live text", async () => {
  const said = (await resuming(true)).hear(initialized(LOADS), chunk("Earlier"), loaded);
  expect([said.progress, only(said, "ready", "resumeFailed")]).toEqual(["", [{ type: "ready" }]]);
});

test("a load that replays nothing is a failed resume", async () => {
  expect(only((await resuming(true)).hear(initialized(LOADS), loaded), "ready", "resumeFailed")).toMatchObject([
    { type: "resumeFailed" },
  ]);
});

test("a session that never had a turn is started anew if it is gone", async () => {
  const said = (await resuming(false)).hear(initialized(LOADS), {
    id: loaded.id,
    error: { message: "Internal error" },
  });
  expect(said.sent.map(({ method }) => method)).toEqual(["session/load", "session/new"]);
});

test("being signed out is not a lost conversation", async () => {
  const said = (await resuming(true)).hear(initialized(LOADS), {
    id: loaded.id,
    error: { code: -32000, message: "Please log in" },
  });
  expect(only(said, "startFailed", "resumeFailed")).toMatchObject([{ type: "startFailed" }]);
});

test.each([
  [{}, "", "busy"],
  [{}, '[lifecycle]\ncontinuity = "fresh"', "quiescent"],
  [{ sessionCapabilities: { resume: {} } }, "", "quiescent"],
])("after a turn, an agent that declares %j under %j is %s", async (can, manifest, type) => {
  const agent = await inTurn(can, manifest);
  agent.hear(stopped("end_turn"));
  expect(agent.prove(1).reports).toMatchObject([{ type }]);
});

test("the answer is what it said after its last tool call", async () => {
  const said = (await inTurn()).hear(
    chunk("Looking. "),
    update("tool_call", { title: "bash" }),
    chunk("It is "),
    chunk("42."),
    stopped("end_turn"),
  );
  expect(only(said, "answered")).toMatchObject([{ output: "It is 42." }]);
  expect(said.progress).toBe("Looking. It is 42.");
});

test("a turn that is cut off fails, and keeps what was said", async () => {
  const said = (await inTurn()).hear(chunk("It is"), stopped("max_tokens"));
  expect(said.reports).toMatchObject([
    { status: "failed", output: "It is", error: expect.stringContaining("max_tokens") },
  ]);
});

test("a decision covers one call, and a request that offers no such yes says so", async () => {
  const agent = await inTurn();
  agent.hear(permission("allow_always", "allow_once", "reject_always"));
  expect(agent.decide("0", true).sent).toMatchObject([{ result: { outcome: { optionId: "allow_once" } } }]);
  expect(agent.hear(permission("allow_always", "reject_always")).reports).toMatchObject([
    { question: { title: "Always allow: touch a" } },
  ]);
  expect(agent.decide("0", false).sent).toMatchObject([{ result: { outcome: { outcome: "cancelled" } } }]);
});

test("cost is counted from where the last run left it", async () => {
  const agent = await resuming(true, "2");
  agent.hear(initialized(LOADS), chunk("Earlier"), loaded);
  expect(agent.hear(update("usage_update", { cost: { amount: 2.5, currency: "USD" } })).reports).toMatchObject([
    { type: "usage", usage: { costUsd: 0.5 } },
    { type: "session", memo: "2.5" },
  ]);
});

test("a request that names its call only by id shows what the agent said of that call", async () => {
  const request = permission("allow_once");
  const said = (await inTurn()).hear(
    update("tool_call", { toolCallId: "c", title: "Clean up", kind: "execute" }),
    update("tool_call_update", { toolCallId: "c", rawInput: { command: "rm -r build" } }),
    { ...request, params: { ...request.params, toolCall: { toolCallId: "c" } } },
  );
  expect(only(said, "asked")).toMatchObject([{ question: { title: "Clean up: rm -r build", detail: "rm -r build" } }]);
});
