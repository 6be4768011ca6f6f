import { join } from "node:path";
import { expect, test } from "vitest";
import { Exchange, only, temporaryPlace, writeLines } from "../harness/testing.ts";

// The frames are abridged from what Codex 0.177.4 printed, or follow the types that it generates.

const ID = "01a2d645-72fb-71e3-9671-263bc746d102";
const note = (method, params) => ({ method, params: { threadId: ID, ...params } });
const turn = (method, status, more = {}) => note(`turn/${method}`, { turn: { id: "t1", status, ...more } });
const initialized = { id: "initialize#", result: { userAgent: "torpor/0.177.4 (Debian 12.0.0; x86_64)" } };
const terminals = (thread, fence, ...data) => ({
  id: `thread/backgroundTerminals/list#${thread}#${fence}`,
  result: { data },
});
const idle = { id: "thread/read#1", result: { thread: { status: { type: "idle" } } } };

const UNGUARDED = { approval_policy: "never", sandbox_mode: "danger-full-access" };

async function ready() {
  const codex = await Exchange.open("codex");
  codex.hear(initialized, { id: "thread/start#", result: { thread: { id: ID, path: null } } });
  return codex;
}

async function resuming(config = {}) {
  const place = temporaryPlace();
  writeLines(join(place.cwd, `.codex/sessions/2027/01/02/rollout-2027-${ID}.jsonl`), { type: "response_item" });
  const codex = await Exchange.open("codex", { place, session: { id: ID, used: true, memo: null } });
  codex.hear(initialized, { id: "config/read#", result: { config } });
  return codex;
}

test("its approval policy and sandbox are left to its own config", async () => {
  const { sent } = (await Exchange.open("codex")).opening;
  expect(Object.keys(sent.find(({ method }) => method === "thread/start").params)).toEqual(["cwd"]);
});

test.each([
  [{ data: [{ id: "t0" }] }, "ready"],
  [{ data: [] }, "resumeFailed"],
  [undefined, "startFailed"],
])("a resumed thread with the turns %j is %s, with no further request", async (initialTurnsPage, type) => {
  const said = (await resuming()).hear({ id: "thread/resume#", result: { thread: { id: ID }, initialTurnsPage } });
  expect(only(said, "ready", "resumeFailed", "startFailed")).toMatchObject([{ type }]);
  expect(said.sent).toEqual([]);
});

test.each([
  [`no rollout found for thread id ${ID}`, "resumeFailed"],
  [`thread ${ID} already has an active writer`, "startFailed"],
])("%s is %s", async (message, type) => {
  const said = (await resuming()).hear({ id: "thread/resume#", error: { code: -32600, message } });
  expect(said.reports).toMatchObject([{ type }]);
});

test.each([
  [{}, { approvalPolicy: "on-request", permissions: ":read-only" }, "startFailed"],
  [{ ...UNGUARDED, model: "new" }, { model: "new" }, "ready"],
  [
    { ...UNGUARDED, default_permissions: "mine", model: "new", model_provider: "other" },
    { permissions: "mine" },
    "startFailed",
  ],
])("an unguarded thread is not ready until it is told to follow the config %j", async (config, changes, ifRefused) => {
  const codex = await resuming(config);
  const settings = {
    approvalPolicy: "never",
    model: "old",
    modelProvider: "openai",
    sandbox: { type: "dangerFullAccess" },
  };
  const result = { thread: { id: ID }, initialTurnsPage: { data: [{}] }, ...settings };
  const said = codex.hear({ id: "thread/resume#", result });
  expect([said.reports, said.sent.map(({ params }) => params)]).toEqual([[], [{ threadId: ID, ...changes }]]);
  const refused = codex.hear({ id: "thread/settings/update#", error: { message: "not allowed" } });
  expect(only(refused, "ready", "startFailed")).toMatchObject([{ type: ifRefused }]);
});

test("a sub-agent and its terminals are jobs, and its turns answer nothing", async () => {
  const codex = await ready();
  codex.deliver(1);
  const helper = { threadId: "helper" };
  const busy = codex.hear(note("thread/status/changed", { ...helper, status: { type: "active" } }));
  expect(busy.reports).toEqual([{ type: "jobs", jobs: [{ id: "helper", label: "a sub-agent" }] }]);
  const done = codex.hear(
    note("thread/status/changed", { ...helper, status: { type: "idle" } }),
    note("turn/completed", { ...helper, turn: { id: "t9", status: "completed" } }),
  );
  expect(only(done, "answered")).toEqual([]);

  codex.hear(turn("completed", "completed"));
  expect(codex.prove(1).sent).toHaveLength(2);
  expect(codex.hear(terminals(ID, 1)).sent).toEqual([]);
  const said = codex.hear(terminals("helper", 1, { itemId: "c", command: "npm run dev" }), idle);
  expect(only(said, "busy", "quiescent")).toEqual([{ type: "busy", fence: 1, kind: "job", detail: "npm run dev" }]);
});

test("a version that can't list terminals proves nothing", async () => {
  const codex = await ready();
  codex.prove(1);
  const said = codex.hear({ id: terminals(ID, 1).id, error: { code: -32600, message: "unknown variant" } });
  expect(said.reports).toMatchObject([{ type: "busy", kind: "unknown", detail: expect.stringContaining("Upgrade") }]);
});

test("an interrupt waits for the turn to have an id", async () => {
  const codex = await ready();
  codex.deliver(1);
  expect(codex.tell({ type: "interrupt" }).sent).toEqual([]);
  expect(codex.hear(turn("started", "inProgress")).sent).toMatchObject([{ params: { turnId: "t1" } }]);
});

test("a usage limit lasts until the exhausted window resets", async () => {
  const codex = await ready();
  codex.deliver(1);
  const rateLimits = { primary: { usedPercent: 100, resetsAt: 500 }, secondary: { usedPercent: 40, resetsAt: 9000 } };
  const error = { message: "You’ve hit your usage limit.", codexErrorInfo: "usageLimitExceeded" };
  const said = codex.hear(note("account/rateLimits/updated", { rateLimits }), turn("completed", "failed", { error }));
  expect(said.reports).toMatchObject([
    { type: "limited", until: 500_000 },
    { status: "failed", error: error.message },
  ]);
});

test("an edit is shown with its diff", async () => {
  const item = { type: "fileChange", id: "e", changes: [{ path: "a.txt", diff: "-old\n+new" }] };
  const request = { id: 0, ...note("item/fileChange/requestApproval", { itemId: "e" }) };
  const said = (await ready()).hear(note("item/started", { item }), request);
  expect(only(said, "asked")).toMatchObject([
    { question: { title: "Edit: a.txt", detail: "--- a.txt\n+++ a.txt\n-old\n+new" } },
  ]);
});

const permissions = { network: { enabled: true } };
const questions = [{ id: "q", question: "Which?", options: [{ label: "a" }] }];
const requestedSchema = { properties: { name: { type: "string" } } };

test.each([
  [
    "item/permissions/requestApproval",
    { permissions },
    { permissions, scope: "turn" },
    { permissions: {}, scope: "turn" },
  ],
  ["item/tool/requestUserInput", { questions }, { answers: { q: { answers: ["a"] } } }, { answers: {} }],
  [
    "mcpServer/elicitation/request",
    { message: "Name?", requestedSchema },
    { action: "accept", content: { name: "a" } },
    { action: "decline" },
  ],
])("%s is answered once, either way", async (method, params, allowed, denied) => {
  const codex = await ready();
  codex.hear({ id: 0, ...note(method, params) }, { id: 1, ...note(method, params) });
  expect(codex.decide("0", true, "a").sent).toEqual([{ jsonrpc: "2.0", id: 0, result: allowed }]);
  expect(codex.decide("1", false).sent).toEqual([{ jsonrpc: "2.0", id: 1, result: denied }]);
  expect(codex.decide("0", true).sent).toEqual([]);
});

test("a request that Torpor can't serve or read is refused, so the turn goes on", async () => {
  const said = (await ready()).hear({ id: 0, method: "constructor" }, { id: 1, method: "item/tool/requestUserInput" });
  expect(said.sent).toMatchObject([
    { id: 0, error: { code: -32601 } },
    { id: 1, error: { code: -32602 } },
  ]);
});
