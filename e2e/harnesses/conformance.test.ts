import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFailed, test } from "vitest";
import { isAlive, processesUnder } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";
import { startMockModel } from "./mock-model.ts";
import { HARNESSES, TERMINALS } from "./pinned.ts";
import { Seat, waitingFor } from "./seat.ts";

const model = await startMockModel();
const rig = await Rig.create();
let agentd: Awaited<ReturnType<Rig["agentd"]>>;

beforeAll(async () => {
  await rig.server();
  agentd = await rig.agentd();
});
beforeEach(() => onTestFailed(() => console.error(rig.logs())));
afterAll(async () => {
  await rig.stop();
  await model.stop();
});

const modelWasAsked = (words: string) =>
  until(`the model to be asked ${words}`, () => model.requests.some(({ prompt }) => prompt.includes(words)));

describe.each([...HARNESSES, ...TERMINALS])("%s", (driver) => {
  const word = driver.replaceAll("-", "");
  let seat: Seat;
  beforeAll(async () => {
    seat = await Seat.open(rig, model, driver, driver);
  });

  test("with no turn yet it just goes cold", async () => {
    await rig.api.instances.wake.mutate({ address: seat.name });
    expect(await seat.suspend()).toMatchObject({ state: "cold", error: null });
  });

  test("it recalls every word across ten cold cycles, and each leaves nothing running", async () => {
    const words: string[] = [];
    const sessions = new Set();
    for (let cycle = 0; cycle <= 10; cycle++) {
      words.push(`MARK${cycle}`);
      expect(await seat.send(`Remember MARK${cycle}`)).toMatchObject({ status: "answered", output: `saw:${words}` });
      sessions.add((await seat.suspend()).session);
      expect(processesUnder(seat.home)).toEqual([]);
    }
    expect(sessions.size).toBe(1);
    // Harnesses count from the start of a session, and a wake must not count that again.
    const { usage } = await seat.until((instance) => instance.usage.outputTokens >= 110);
    expect(usage).toMatchObject({ inputTokens: 1100, outputTokens: 110 });
    const price = driver.endsWith("claude-code") ? 0.0006 : 0.00015;
    const calls = Math.round((usage.costUsd ?? 0) / price);
    // Interactive Claude Code also pays for up to two tries at a title, and its last run's cost may come with the next.
    const expected = { codex: [0], "terminal-claude-code": [10, 11, 12, 13] };
    expect(expected[driver as keyof typeof expected] ?? [11]).toContain(calls);
  });

  test("its answer is streamed while it is written", async () => {
    let streamed = "";
    const onData = (progress: unknown) => {
      streamed += JSON.stringify(progress);
    };
    const stream = rig.api.streams.progress.subscribe({ address: seat.name }, { onData });
    // A subscription that is still being made would miss the first answer.
    await until("live text", async () => (await seat.send("Hello")) && streamed.includes("saw:"));
    stream.unsubscribe();
    expect(streamed).toContain("saw:");
  });

  test("a pending approval holds it up and outlives agentd, and the allowed tool runs", async () => {
    const message = await seat.post("RUN touch allowed && echo $((6 * 7))");
    const approval = await seat.approval();
    expect(approval).toMatchObject({ kind: "permission", coldSafe: false });
    expect(approval.detail).toContain("touch allowed");
    await expect(seat.suspend()).rejects.toMatchObject({ data: { code: "CONFLICT" } });
    expect(existsSync(seat.path("allowed"))).toBe(false);

    await agentd.restart();
    await seat.decide("allow");
    expect(await seat.ended(message)).toMatchObject({ output: expect.stringContaining("42"), toolCalls: 1 });
    expect(existsSync(seat.path("allowed"))).toBe(true);
  });

  test("a denied tool does not run", async () => {
    const message = await seat.post("RUN touch denied");
    await seat.decide("deny", "Not that one");
    expect(await seat.ended(message)).toMatchObject({ status: "answered" });
    expect(existsSync(seat.path("denied"))).toBe(false);
  });

  test("an interrupt ends the turn and its question, and the run goes on", async () => {
    const message = await seat.post("RUN touch interrupted");
    const { id } = await seat.approval();
    const { generation } = await seat.show();
    await rig.api.instances.interrupt.mutate({ address: seat.name });

    expect(await seat.ended(message)).toMatchObject({ status: "interrupted" });
    expect(await seat.send("Still there?")).toMatchObject({ status: "answered", generation });
    const approvals = await rig.api.approvals.list.query({ address: seat.name, all: true });
    expect(approvals.find((approval) => approval.id === id)?.status).toBe("void");
    expect(existsSync(seat.path("interrupted"))).toBe(false);
  });

  // opencode has no background tool. The last test of this file has an ACP agent that does.
  if (driver !== "acp") {
    test("a background job holds it up until it is done", async () => {
      expect(await seat.sendAndAllow(`BACKGROUND ${waitingFor("done")}`)).toMatchObject({ status: "answered" });
      const { blockers } = await seat.blockedBy("job");
      expect(blockers.find(({ kind }) => kind === "job")?.detail).toContain("touch started");
      await expect(seat.suspend()).rejects.toMatchObject({ data: { code: "CONFLICT" } });

      writeFileSync(seat.path("done"), "");
      expect(await until("a safe suspend", () => seat.suspend())).toMatchObject({ state: "cold" });
    });
  }

  test("a turn outlives agentd, and the model is asked once", async () => {
    const message = await seat.post(`HOLD ${word} MARKheld`);
    await modelWasAsked(`HOLD ${word}`);
    const { pid, generation } = await seat.until((instance) => instance.state === "active" && instance.pid);
    await agentd.kill();
    model.release(word);
    await agentd.start();

    expect(await seat.ended(message)).toMatchObject({
      status: "answered",
      output: expect.stringContaining("MARKheld"),
    });
    expect(await seat.send("And now?")).toMatchObject({ status: "answered", generation });
    expect((await seat.show()).pid).toBe(pid);
    expect(model.requests.filter(({ prompt }) => prompt.includes(`HOLD ${word}`))).toHaveLength(1);
  });

  test("its MCP server ends with the run, and is back after the wake", async () => {
    // A seat of its own, because with an MCP server Codex takes two seconds over every exit.
    const seat = await Seat.open(rig, model, driver, `${driver}-mcp`, { mcp: true });
    await seat.send("Hello");
    const before = await until("an MCP server", () => isAlive(seat.mcpPid()) && seat.mcpPid());
    expect(await seat.suspend()).toMatchObject({ state: "cold", sideProcesses: [] });
    expect(isAlive(before)).toBe(false);

    await seat.send("Hello again");
    expect(await until("a new MCP server", () => isAlive(seat.mcpPid()) && seat.mcpPid())).not.toBe(before);
    if (driver !== "acp" && driver !== "terminal-claude-code") {
      const { traits } = await seat.until((instance) => instance.traits.mcpServers?.[0]?.status === "connected");
      expect(traits).toEqual({
        version: expect.any(String),
        auth: expect.any(String),
        mcpServers: [{ name: "probe", status: "connected" }],
      });
    }
    await seat.suspend();
  });

  test("a turn that is forced to end while it asks is interrupted, and the conversation goes on", async () => {
    const message = await seat.post("RUN touch forced # MARKforced");
    await seat.approval();
    await seat.suspend(true);
    expect(await seat.ended(message)).toMatchObject({ status: "interrupted" });
    expect(await seat.send("NEVERMIND")).toMatchObject({ output: expect.stringContaining("MARKforced") });
    expect(existsSync(seat.path("forced"))).toBe(false);
  });

  test("a missing transcript never passes for a new conversation", async () => {
    await seat.send("Remember MARKkept");
    const { session } = await seat.suspend();
    rmSync(seat.harness.transcripts, { recursive: true });
    const message = await seat.send("What do you remember?");

    if (driver === "acp") {
      expect(message).toMatchObject({ status: "failed", error: expect.stringContaining(`session ${session}`) });
    } else {
      expect(message).toMatchObject({ status: "answered", output: expect.stringContaining("MARKkept") });
      expect(await seat.events("transcript_restored")).toHaveLength(1);
    }
    expect((await seat.suspend()).session).toBe(session);
  });
});

test("a process that an ACP agent started in a turn is a job while it lives", async () => {
  const script = `
reply() { printf '{"jsonrpc":"2.0","id":"%s","result":%s}\\n' "$id" "$1"; }
while read -r line; do
  id=$(printf %s "$line" | cut -d'"' -f8)
  case $id in
    initialize*) reply '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
    session/new*) reply '{"sessionId":"s"}' ;;
    session/prompt*) sh -c '${waitingFor("done")}' & reply '{"stopReason":"end_turn"}' ;;
  esac
done`;
  const manifest = { run: { driver: "acp" }, lifecycle: { residency: "on-demand", idle_timeout_seconds: 0.1 } };
  const folder = await rig.apply("builder", { script, manifest });
  await rig.send("builder", "Build it");
  const held = await rig.until("builder", ({ blockers }) => blockers.some(({ kind }) => kind === "job"));
  expect(held.blockers[0]?.detail).toContain("touch started");

  writeFileSync(join(folder, "done"), "");
  expect(await rig.until("builder", "cold")).toMatchObject({ reason: "idle", generation: 1 });
});
