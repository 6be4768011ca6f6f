import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { processesUnder } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

// The full run: TORPOR_CHAOS=full scripts/isolated npx vitest run e2e/system/chaos.test.ts
const FULL = process.env.TORPOR_CHAOS === "full";
const [MESSAGES, KILLS] = FULL ? [2000, 100] : [200, 8];
const INSTANCES = 20;
const SEED = Number(process.env.TORPOR_CHAOS_SEED ?? 1);

/** Notes each message as soon as it has read it, and takes a moment over some, so that kills land in mid-turn. */
const AGENT = `read -r hello; echo '{"kind":"ready"}'
while read -r request; do
  n=\${request##*'"n":'}; n=\${n%%[!0-9]*}
  echo "$AGENT_PERSIST_KEY $n $$" >>reads
  case $n in *0 | *3 | *7) sleep 0.2 ;; esac
  echo "{\\"output\\":\\"$n\\"}"
done`;

test(`${MESSAGES} messages through ${KILLS} kills: none is lost, repeated or out of order`, async () => {
  const rig = await ownRig();
  const server = await rig.server();
  const agentd = await rig.agentd();
  const lifecycle = { residency: "on-demand", key: "seat", max_instances: 16, idle_timeout_seconds: 0.3 };
  const gateway = { per_minute: 0, max_concurrent: INSTANCES, max_queued: MESSAGES };
  const folder = await rig.apply("chaos", { script: AGENT, manifest: { lifecycle, gateway }, files: { reads: "" } });
  const reads = () =>
    readFileSync(join(folder, "reads"), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => line.split(" ").map(Number))
      .map(([seat, n, pid]) => ({ seat, n, pid }));

  // Each sender repeats a message with the same key until it is acknowledged, and keeps pace with the kills.
  const kills = { agent: 0, agentd: 0, server: 0 };
  const killed = () => kills.agent + kills.agentd + kills.server;
  const ids = new Map();
  const senders = Array.from({ length: INSTANCES }, async (_, seat) => {
    for (let n = seat; n < MESSAGES; n += INSTANCES) {
      await until("the kills to catch up", () => (killed() + 1) / KILLS > n / MESSAGES);
      const send = () => rig.api.messages.send.mutate({ address: `chaos/${seat}`, payload: { n }, id: `${n}` });
      ids.set(n, (await until(`message ${n} to be taken`, send)).id);
    }
  });

  const killAgent = () => {
    const living = new Set(processesUnder(folder));
    const pid = reads().findLast((read) => living.has(read.pid))?.pid;
    try {
      return pid !== undefined && process.kill(pid, "SIGKILL");
    } catch {
      return false;
    }
  };
  const pauses = fc.sample(fc.noBias(fc.nat(150)), { seed: SEED, numRuns: KILLS });
  for (const [round, pause] of pauses.entries()) {
    const before = reads().length;
    const due = Math.min(MESSAGES, Math.ceil(((round + 1) / KILLS) * MESSAGES));
    await until("the agents to be at work", () => reads().length > before || ids.size >= due);
    await sleep(pause);
    const victim = ["agent", "agentd", "agent", "server", "agentd"][round % 5];
    if (victim === "agent" && killAgent()) kills.agent++;
    else if (victim === "server") await server.restart().then(() => kills.server++);
    else {
      await agentd.restart();
      await agentd.until("its link", () => agentd.program.stderr.includes("Connected"));
      kills.agentd++;
    }
  }
  await Promise.all(senders);

  const messages = [];
  for (const [n, id] of ids) messages.push({ n, ...(await rig.api.messages.wait.query({ id })) });
  const seen = reads();
  const timesRead = new Map();
  for (const { n } of seen) timesRead.set(n, (timesRead.get(n) ?? 0) + 1);
  const having = (status) => messages.filter((message) => message.status === status);
  console.log({ seed: SEED, kills, answered: having("answered").length, interrupted: having("interrupted").length });

  expect(messages).toHaveLength(MESSAGES);
  expect([...timesRead].filter(([, times]) => times > 1)).toEqual([]);
  expect(having("answered").filter(({ n, output }) => output !== `${n}` || !timesRead.has(n))).toEqual([]);
  expect(messages.filter(({ status }) => status !== "answered" && status !== "interrupted")).toEqual([]);
  // A killed agent takes its request with it. A killed agentd does only if it died within one write.
  expect(having("interrupted").length).toBeLessThanOrEqual(kills.agent + kills.agentd);
  for (let seat = 0; seat < INSTANCES; seat++) {
    const own = seen.filter((read) => read.seat === seat);
    expect(own.map(({ n }) => n)).toEqual(own.map(({ n }) => n).sort((a, b) => a - b));
    const runs = own.map(({ pid }) => pid).filter((pid, index, all) => pid !== all[index - 1]);
    expect(runs).toEqual([...new Set(runs)]);
  }
  await rig.spawn(["down", "--force"], { home: agentd.home }).ended;
  await agentd.program.ended;
  expect(processesUnder(agentd.home)).toEqual([]);
}, 1_800_000);
