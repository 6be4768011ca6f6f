import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_BOUNDS } from "@torpor/core/fleet/admission";
import { MiB } from "@torpor/core/limits";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** A worker whose task starts a dev server, as a job or under nohup, and may end on a question. */
const WORKER = String.raw`
while read -r frame; do
  case $frame in
  *'"kind":"hello"'*)
    echo "{\"kind\":\"session\",\"session\":\"talk-$AGENT_PERSIST_KEY\"}"
    echo '{"v":1,"kind":"ready","ok":true}' ;;
  *'"kind":"decision"'*)
    echo "$frame" >decision ;;
  *'"kind":"request"'*)
    case $frame in
    *'"server":"job"'*)
      sleep 600 </dev/null >/dev/null 2>&1 &
      echo $! >server.pid
      echo '{"kind":"job","job":"dev","state":"started","label":"npm run dev"}' ;;
    *'"server":"nohup"'*)
      (nohup sleep 600 </dev/null >/dev/null 2>&1 & echo $! >server.pid) ;;
    esac
    case $frame in
    *'"asks":true'*) echo '{"kind":"approval","approval":"q","title":"Which port?","options":[],"cold_safe":true}' ;;
    esac
    echo "{\"output\":\"$PWD\"}" ;;
  esac
done`;

test("forty blocked tasks with dev servers all go cold on a remote host, and a reply resumes one there", async () => {
  const rig = await ownRig();
  await rig.server();
  await rig.agentd("remote");
  const repository = rig.folder("app");
  execFileSync(
    "sh",
    [
      "-c",
      "git init -qb main && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start",
    ],
    { cwd: repository },
  );
  await rig.apply("task", {
    files: { "worker.sh": WORKER },
    manifest: {
      run: { command: "sh", args: [join(rig.dir, "agents/task/worker.sh")] },
      workspace: { git: repository, ref: "main" },
      lifecycle: {
        residency: "on-demand",
        key: "task",
        max_instances: 40,
        idle_timeout_seconds: 0.5,
        reap_after_seconds: 3,
      },
      gateway: { per_minute: 0, max_concurrent: 40 },
    },
  });

  // A lease stands in for the days in which nobody looked, so that the bystanders arrive before any reap.
  const lease = await rig.api.leases.take.mutate({ address: "task/1", forMs: 600_000 });
  const answers = await Promise.all(
    numbers(40).map((task) => rig.send(`task/${task}`, { server: task % 2 ? "nohup" : "job", asks: task % 3 === 0 })),
  );
  const worktrees = answers.map(({ output }) => output);
  expect(new Set(worktrees).size).toBe(40);
  const servers = worktrees.map((worktree) => Number(readFileSync(join(worktree, "server.pid"), "utf8")));
  const env = { PATH: process.env.PATH };
  const bystanders = [
    spawn("sleep", ["600"], { cwd: worktrees[0], env }),
    spawn("sh", ["-c", "sleep 600; :", worktrees[0]], { cwd: repository, env }),
  ];
  expect(isAlive(servers[0])).toBe(true);
  await rig.api.leases.release.mutate({ id: lease.id });

  await until("all forty to be cold", async () => (await rig.api.fleet.summary.query()).instances.cold === 40);
  await until("their servers to be gone", () => !servers.some(isAlive));
  await until(
    "the last reap",
    async () => (await rig.api.events.list.query({ address: "task/1", search: "reap" })).length > 0,
  );
  expect(bystanders.map(({ pid }) => isAlive(pid))).toEqual([true, true]);

  await rig.agentd("roomier");
  const questions = await rig.api.approvals.list.query({});
  expect(questions).toHaveLength(13);
  const question = questions.find(({ address }) => address === "task/6");
  await rig.api.approvals.decide.mutate({ id: question.id, decision: "answer", text: "port 4000" });
  await until("the reply to arrive", () => readFileSync(join(worktrees[5], "decision"), "utf8").includes("port 4000"));
  expect((await rig.send("task/6")).output).toBe(worktrees[5]);
  expect(await rig.show("task/6")).toMatchObject({ host: "remote", session: "talk-6", workspace: worktrees[5] });
});

test("a host over its budget sheds idle instances, the least recently used first, and keeps the busy one", async () => {
  const rig = await ownRig({ database: "postgres" });
  await rig.server();
  await rig.agentd("small", { args: ["--memory-budget", "600MiB"] });
  const source = `
    const held = [];
    require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { kind, trigger } = JSON.parse(line);
      if (kind === "hello") return console.log('{"v":1,"kind":"ready","ok":true}');
      held.push(Buffer.alloc(trigger.payload.bytes, 1));
      if (trigger.payload.job) console.log('{"kind":"job","job":"build","state":"started"}');
      console.log('{"output":"held"}');
    });`;
  await rig.apply("holder", {
    files: { "agent.cjs": source },
    manifest: {
      run: { command: process.execPath, args: ["agent.cjs"] },
      lifecycle: { residency: "on-demand", key: "name" },
    },
  });
  const hold = (name, mebibytes, more) => rig.send(`holder/${name}`, { bytes: mebibytes * MiB, ...more });
  const reasons = async (name) =>
    (await rig.api.receipts.list.query({ address: `holder/${name}` })).map(({ reason }) => reason);

  await hold("busy", 1, { job: true });
  await hold("older", 200);
  await hold("newer", 50);
  await hold("busy", 350);
  await rig.until("holder/older", "cold");
  expect([await reasons("older"), await reasons("newer")]).toEqual([["pressure"], []]);

  await hold("busy", 300);
  await rig.until("holder/newer", "cold");
  expect(await reasons("newer")).toEqual(["pressure"]);
  expect((await hold("busy", 0)).generation).toBe(1);
  expect(await rig.show("holder/busy")).toMatchObject({ state: "active", blockers: [{ kind: "job" }] });
});

test("after a restart, forty instances with mail start a few at a time, and the sixty without stay cold", async () => {
  const rig = await ownRig({ database: "postgres" });
  await rig.server();
  const agentd = await rig.agentd();
  const folder = rig.write("seat", {});
  const script = `read -r hello
    if [ -e slow ]; then echo + >>starts; sleep 1.3; echo - >>starts; fi
    echo '{"v":1,"kind":"ready","ok":true}'
    while read -r request; do echo '{"output":"done"}'; done`;
  // Waiting for a turn to start takes the last of them longer than this.
  const lifecycle = {
    residency: "on-demand",
    key: "seat",
    max_instances: 100,
    idle_timeout_seconds: 0.05,
    startup_timeout_seconds: 5,
  };
  const files = { script, manifest: { lifecycle, gateway: { per_minute: 0, max_concurrent: 100 } } };
  await rig.apply("seat", files);
  await Promise.all(numbers(100).map((seat) => rig.send(`seat/${seat}`)));
  await until("all to be cold", async () => (await rig.api.fleet.summary.query()).instances.cold === 100);

  const generations = async () =>
    Object.fromEntries((await rig.api.instances.list.query({})).map(({ key, generation }) => [key, generation]));
  const before = await generations();

  await agentd.kill();
  rig.write("seat", { ...files, files: { slow: "" } });
  const mail = await Promise.all(numbers(40).map((seat) => rig.post(`seat/${seat}`)));
  await agentd.start();
  const ended = await Promise.all(mail.map(({ id }) => rig.api.messages.wait.query({ id })));

  expect(ended.map(({ status }) => status)).toEqual(mail.map(() => "answered"));
  const after = await generations();
  expect(numbers(100).map((seat) => after[seat] - before[seat])).toEqual(
    numbers(100).map((seat) => (seat <= 40 ? 1 : 0)),
  );
  let starting = 0;
  const marks = readFileSync(join(folder, "starts"), "utf8").trim().split("\n");
  expect(Math.max(...marks.map((mark) => (starting += mark === "+" ? 1 : -1)))).toBeLessThanOrEqual(
    DEFAULT_BOUNDS.starts,
  );
});
