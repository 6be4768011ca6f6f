import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Exchange, mail, only, temporaryPlace, writeLines } from "../harness/testing.ts";

// The frames are abridged from what Claude Code 2.1.358 printed.

const ID = "098e8626-ae31-415d-811c-d8d6cd04e858";
const reply = (request_id, response) => ({
  type: "control_response",
  response: { subtype: "success", request_id, response },
});
const status = (id, flight = {}, more = {}) =>
  reply(id, {
    session_state: "idle",
    work_in_flight: { background_tasks: 0, session_cron_list: [], busy: false, ...flight },
    ...more,
  });
const running = (id) => status(id, { busy: true }, { session_state: "running" });
const history = (userMessageTokens) =>
  reply("history", { messageBreakdown: { userMessageTokens, assistantMessageTokens: 0, toolCallTokens: 0 } });
const system = (subtype, more = {}) => ({ type: "system", subtype, ...more });
const state = (state) => system("session_state_changed", { state });
const result = (more) => ({ is_error: false, num_turns: 1, subtype: "success", result: "", type: "result", ...more });
const deferred = result({ stop_reason: "tool_deferred" });
const call = (id, name) => ({ type: "assistant", message: { content: [{ type: "tool_use", id, name, input: {} }] } });
const hook = (tool_use_id, tool_input, more = {}) => ({
  type: "control_request",
  request_id: `hook-${tool_use_id}`,
  request: { subtype: "hook_callback", input: { tool_name: "Bash", tool_input, tool_use_id, ...more } },
});
const verdicts = ({ sent }) =>
  sent.flatMap((frame) => frame.response?.response.hookSpecificOutput?.permissionDecision ?? []);
const proof = (said) => only(said, "quiescent", "busy", "flushFailed");

async function ready(manifest = "") {
  const claude = await Exchange.open("claude-code", { manifest });
  claude.hear(status("greet"));
  return claude;
}

function resuming(more = {}) {
  const place = temporaryPlace();
  writeLines(join(place.cwd, `.claude/projects/p/${ID}.jsonl`), { type: "user", cwd: place.cwd });
  return Exchange.open("claude-code", { place, session: { id: ID, used: true, memo: null }, ...more });
}

function begin(claude, seq) {
  const { uuid } = claude.deliver(seq).sent.at(-1);
  claude.hear(state("running"), { type: "command_lifecycle", command_uuid: uuid, state: "started" }, system("init"));
  return uuid;
}

describe("starting", () => {
  test("no flag loosens permissions", async () => {
    const { args } = (await Exchange.open("claude-code")).opening;
    expect(args.filter((arg) => /permission|dangerous|allowed/i.test(arg))).toEqual(["--permission-prompt-tool"]);
  });

  test("a mode that skips hooks is refused if tools are to be held", async () => {
    const manifest = 'ask_tools = ["Bash"]';
    const place = temporaryPlace();
    place.env.CLAUDE_CODE_SIMPLE = "1";
    for (const setting of [{ manifest: `${manifest}\nargs = ["--bare"]` }, { manifest, place }]) {
      await expect(Exchange.open("claude-code", setting)).rejects.toThrow("without asking");
    }
  });

  test("a resume is ready only once history is seen, and reports its timers after that", async () => {
    const claude = await resuming();
    expect(only(claude.hear(status("greet")), "ready", "timer")).toEqual([]);
    expect(only(claude.hear(history(45)), "ready", "timer")).toEqual([{ type: "ready" }, { type: "timer", at: null }]);
  });

  test("the right id with no history is a failed resume", async () => {
    const said = (await resuming()).hear(status("greet"), history(0));
    expect(only(said, "ready", "resumeFailed")).toEqual([
      { type: "resumeFailed", error: expect.stringContaining(`${ID}.jsonl`) },
    ]);
  });

  test("a version that does not report its work in flight can never prove idleness", async () => {
    const claude = await Exchange.open("claude-code");
    expect(only(claude.hear(reply("greet", {})), "unknown", "ready")).toEqual([
      { type: "unknown", detail: expect.stringContaining("Upgrade") },
      { type: "ready" },
    ]);
    claude.prove(1);
    expect(proof(claude.hear(reply("fence:1", {})))).toMatchObject([{ type: "busy", kind: "unknown" }]);
  });
});

describe("turns", () => {
  test("the prompt is the payload's text, or else its JSON, and is always well formed", async () => {
    const claude = await ready();
    const contents = [{ text: "a\ud800" }, { text: 7 }, null].map(
      (payload, seq) => claude.deliver(seq, payload).sent[0].message.content,
    );
    expect(contents).toEqual(["a\ufffd", '{"text":7}', "null"]);
  });

  test("only the result that names the message answers it", async () => {
    const claude = await ready();
    const uuid = begin(claude, 4);
    const strays = claude.hear(result({ num_turns: 0 }), result({ origin: { kind: "task-notification" } }));
    expect(only(strays, "answered")).toEqual([]);
    expect(only(claude.hear(result({ result: "Hi", user_message_uuids: [uuid] })), "answered")).toEqual([
      { type: "answered", seq: 4, status: "answered", output: "Hi", error: null },
    ]);
  });

  test("an error from the provider fails the message with its words", async () => {
    const claude = await ready();
    const frame = result({ is_error: true, result: "API Error: 400 nope", user_message_uuids: [begin(claude, 1)] });
    expect(only(claude.hear(frame), "answered")).toMatchObject([{ status: "failed", error: "API Error: 400 nope" }]);
  });

  test("a message that ends with no result is not left running", async () => {
    const claude = await ready();
    const ended = { type: "command_lifecycle", command_uuid: begin(claude, 1), state: "cancelled" };
    expect(only(claude.hear(ended, state("idle")), "answered")).toMatchObject([{ seq: 1, status: "interrupted" }]);
  });

  test("a sub-agent's text is not the turn's", async () => {
    const delta = (text, parent_tool_use_id) => ({
      type: "stream_event",
      event: { delta: { type: "text_delta", text } },
      parent_tool_use_id,
    });
    expect((await ready()).hear(delta("mine", null), delta("theirs", "toolu_1")).progress).toBe("mine");
  });

  test("rubbish is logged, and an unknown request refused", async () => {
    const unknown = { type: "control_request", request_id: "r", request: { subtype: "mcp_message" } };
    const said = (await ready()).hear("{torn", "plain", system("background_tasks_changed", { tasks: 3 }), unknown);
    expect(said).toMatchObject({ reports: [], sent: [{ response: { subtype: "error", request_id: "r" } }] });
    expect(said.logs).toHaveLength(4);
  });
});

describe("the proof", () => {
  test("idle with no jobs is still busy while a job's result is in flight", async () => {
    const claude = await ready();
    claude.prove(1);
    expect(proof(claude.hear(status("fence:1", { busy: true })))).toMatchObject([{ type: "busy", kind: "job" }]);
  });

  test("the earliest timer comes before it", async () => {
    const claude = await ready();
    claude.prove(1);
    const session_cron_list = [{ next_fire_at: 9000 }, { next_fire_at: 5000 }];
    expect(claude.hear(status("fence:1", { session_cron_list })).reports).toEqual([
      { type: "timer", at: 5000 },
      { type: "quiescent", fence: 1 },
    ]);
  });

  test("the reply to a fence that was called off proves nothing for the next", async () => {
    const claude = await ready();
    claude.prove(1);
    claude.tell({ type: "proceed", fence: 1 });
    claude.prove(2);
    expect(proof(claude.hear(status("fence:1")))).toEqual([]);
  });

  test("lost transcript lines fail the flush", async () => {
    const claude = await ready();
    claude.hear(system("session_writes_lost", { error_code: "ENOSPC", lost: ["transcript"] }));
    claude.prove(1);
    expect(proof(claude.hear(status("fence:1")))).toEqual([
      { type: "flushFailed", fence: 1, error: expect.stringContaining("ENOSPC") },
    ]);
  });
});

describe("a held tool", () => {
  async function holding(...frames) {
    const claude = await ready('ask_tools = ["Bash"]');
    begin(claude, 1);
    const [{ question }] = only(claude.hear(call("t1", "Bash"), hook("t1", { command: "make" }), ...frames), "asked");
    return { claude, question };
  }

  test("is deferred by a fence, with its message unanswered and its hook never registered again", async () => {
    const { claude } = await holding();
    expect(claude.prove(1).sent).toEqual([
      { type: "control_request", request_id: "fence:1", request: { subtype: "initialize" } },
    ]);
    expect(verdicts(claude.hear(running("fence:1")))).toEqual(["defer"]);
    const said = claude.hear(deferred, state("idle"), status("fence:1"));
    expect(only(said, "answered", "quiescent")).toEqual([{ type: "quiescent", fence: 1 }]);
  });

  test("is not deferred while another call is queued behind it", async () => {
    const { claude } = await holding(call("t2", "Write"));
    claude.prove(1);
    const said = claude.hear(running("fence:1"));
    expect([verdicts(said), proof(said)]).toMatchObject([[], [{ type: "busy", kind: "approval" }]]);
  });

  test("is not cold-safe in a sub-agent", async () => {
    const said = (await ready()).hear(hook("t1", {}, { agent_id: "a1" }));
    expect(only(said, "asked")).toMatchObject([{ question: { coldSafe: false } }]);
  });

  test.each(["before", "after"])("takes a decision that comes %s the next run asks again", async (when) => {
    const { question } = await holding();
    const claude = await resuming({ parked: { questions: [question], mail: mail(1) } });
    claude.hear(state("running"), status("greet", {}, { resumes_deferred_tool: true }), history(9));
    const steps = [() => claude.decide("t1", true), () => claude.hear(hook("t1", { command: "make" }))];
    const said = (when === "before" ? steps : steps.toReversed()).map((step) => step());
    expect(said.flatMap(verdicts)).toEqual(["allow"]);
    expect(said.flatMap((each) => only(each, "asked"))).toEqual([]);
    expect(only(claude.hear(result({ result: "Built" })), "answered")).toMatchObject([{ seq: 1, output: "Built" }]);
  });

  test("that was deferred for a fence that is called off is allowed once, and only as it was shown", async () => {
    const { claude } = await holding();
    claude.prove(1);
    claude.hear(running("fence:1"), deferred, state("idle"));
    claude.tell({ type: "proceed", fence: 1 });
    const [message] = claude.decide("t1", true).sent;
    expect(message.message.content).toContain("make the same call again");

    expect(verdicts(claude.hear(hook("t2", { command: "make", dangerouslyDisableSandbox: true })))).toEqual([]);
    expect(verdicts(claude.hear(hook("t3", { command: "make" }), hook("t4", { command: "make" })))).toEqual(["allow"]);
    expect(only(claude.hear(result({ user_message_uuids: [message.uuid] })), "answered")).toMatchObject([{ seq: 1 }]);
  });

  test("that can no longer be made fails its message", async () => {
    const { question } = await holding();
    const claude = await resuming({ parked: { questions: [question], mail: mail(1) } });
    claude.hear(status("greet", {}, { resumes_deferred_tool: true }), history(9));
    const said = claude.hear(result({ is_error: true, num_turns: 0, terminal_reason: "tool_deferred_unavailable" }));
    expect(said.reports).toMatchObject([
      { type: "withdrawn", key: "t1" },
      { type: "answered", status: "failed" },
    ]);
  });

  test("makes way for a message once the machine has given up on it", async () => {
    const { claude } = await holding();
    const said = claude.deliver(2);
    expect(verdicts(said)).toEqual(["defer"]);
    const answer = result({ user_message_uuids: [said.sent.at(-1).uuid] });
    expect(only(claude.hear(deferred, answer), "answered")).toMatchObject([{ seq: 2 }]);
  });
});

test("several questions take an answer a line", async () => {
  const claude = await ready();
  const questions = ["Size?", "__proto__"].map((question) => ({ question, options: [] }));
  claude.hear(hook("t1", { questions }, { tool_name: "AskUserQuestion" }));
  const { answers } = claude.decide("t1", true, "Large\nBlue").sent[0].response.response.hookSpecificOutput
    .updatedInput;
  expect(Object.entries(answers)).toEqual([
    ["Size?", "Large"],
    ["__proto__", "Blue"],
  ]);
});
