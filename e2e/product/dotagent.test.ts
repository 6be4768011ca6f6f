import { chmodSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "@torpor/core/doctor/finding";
import { expect, onTestFinished, test } from "vitest";
import { sharedRig } from "../rig/vitest.ts";
import { BOT_TOKEN, MockTelegram } from "./mocks/telegram.ts";

const rig = await sharedRig();

// It has no JSON parser, so it breaks on a space after a colon, a numeric id, or a second field named id.
const SED_AGENT = `#!/usr/bin/env bash
field() { sed -n "s/.*\\"$1\\":\\"\\([^\\"]*\\)\\".*/\\1/p" <<<"$frame"; }
served=0
while IFS= read -r frame; do
  case "$(field kind)" in
    hello) echo '{"v":1,"kind":"ready","ok":true}' ;;
    request)
      echo "a stray line"
      printf '{"v":1,"kind":"response","id":"%s","output":"%s %s %s %s %s"}\\n' \\
        "$(field id)" "$((++served))" "$AGENT_LIFECYCLE" "$AGENT_PERSIST_KEY" "$(field schedule)" "$(field text)" ;;
  esac
done`;

const dotagentManifest = (name: string) => `[agent]
name = "${name}"
monitor = false
timeout_seconds = 60

[run]
command = "bash"
args = ["./agent"]

[lifecycle]
mode = "persistent"
key = "room"
max_invocations = 2

[[schedules]]
id = "by-hand"
type = "interval"
interval_minutes = 0.001

[security]
network = "deny"
`;

test("a bash agent that reads frames with sed runs from dotagent's manifest", async () => {
  const applied = await rig.cli("apply", rig.write("sed", { script: SED_AGENT, manifest: dotagentManifest("sed") }));
  expect(applied).toMatchObject({ status: 0, stderr: expect.stringContaining("[security] is ignored") });

  const outputs = [];
  for (const [room, text] of [
    [1, "a"],
    [2, "b"],
    [1, "c"],
    [1, "d"],
  ])
    outputs.push((await rig.send("sed", { room, text })).output);
  expect(outputs).toEqual([
    "1 persistent 1 trigger a",
    "1 persistent 2 trigger b",
    "2 persistent 1 trigger c",
    "1 persistent 1 trigger d",
  ]);

  // With monitor = false its schedule never ran, so this is the default instance's first request.
  const { id } = await rig.api.schedules.runNow.mutate({ agent: "sed", id: "by-hand" });
  expect((await rig.api.messages.wait.query({ id })).output).toBe("1 persistent default by-hand ");
});

test("a reload that meets a half-written, empty or missing manifest names it, keeps the last good one, and stops nothing", async () => {
  const damage = {
    half: (path: string) => writeFileSync(path, '[agent]\nname = "ha'),
    empty: (path: string) => writeFileSync(path, ""),
    missing: (path: string) => rmSync(path),
  };
  const agents = await Promise.all(
    Object.entries(damage).map(async ([name, harm]) => {
      const path = join(await rig.apply(name, { script: SED_AGENT, manifest: dotagentManifest(name) }), "agent.toml");
      await rig.send(name, "before");
      harm(path);
      return { name, path };
    }),
  );

  const { status, stderr } = await rig.cli("reload");
  expect(status).toBe(2);
  for (const { name, path } of agents) {
    expect(stderr).toContain(path);
    expect((await rig.api.agents.get.query({ name })).source).toBe(dotagentManifest(name));
    expect(await rig.send(name, "after")).toMatchObject({
      output: "2 persistent default trigger after",
      generation: 1,
    });
    writeFileSync(path, dotagentManifest(name));
  }
});

test("init writes a starter for the harness that it finds, and never over a manifest", async () => {
  const bin = rig.folder("bin");
  writeFileSync(join(bin, "codex"), "#!/bin/sh\n", { mode: 0o755 });
  symlinkSync("/bin/sh", join(bin, "sh"));
  const folder = join(rig.dir, "my notes");
  const init = () => rig.spawn(["init", folder], { env: { PATH: bin } }).ended;

  expect((await init()).status).toBe(0);
  const written = readFileSync(join(folder, "agent.toml"), "utf8");
  expect(written).toMatch(/name = "my-notes".*driver = "codex".*residency = "on-demand"/s);
  expect(await init()).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
});

test("init's starter for a machine with no harness answers", async () => {
  const folder = join(rig.dir, "plain");
  await rig.cli("init", folder, "--driver", "command");
  await rig.cli("apply", folder);
  expect((await rig.send("plain", "hi")).output).toContain('I was sent: {"text":"hi"}');
});

test("doctor passes a sound fleet, and gives a fix for each thing that is wrong", async () => {
  const doctor = async () => {
    const { status, stdout } = await rig.cli("doctor", "--json");
    const wrong = (JSON.parse(stdout).findings as Finding[]).filter(({ level }) => level !== "ok");
    return { status, wrong };
  };
  expect((await doctor()).status).toBe(0);

  const telegram = await MockTelegram.start();
  onTestFinished(telegram.close);
  const config = join(rig.home, "config.toml");
  writeFileSync(
    config,
    `[telegram]\nbot_token = "${BOT_TOKEN}"\ndispatcher_agent = "shared"\napi_root = "${telegram.url}"`,
  );
  chmodSync(config, 0o644);
  await rig.api.system.reload.mutate();
  const manifest = {
    agent: { delegates: ["nobody"] },
    run: { command: "no-such-program" },
    lifecycle: { mode: "persistent" },
  };
  await rig.apply("shared", { manifest });
  rig.write("shared", { manifest: { ...manifest, gateway: { max_queued: 3 } } });

  const { status, wrong } = await doctor();
  expect(status).toBe(1);
  for (const [words, fix] of [
    ["all senders share one memory", 'key = "chat_id"'],
    ["no-such-program", "manifest"],
    ["delegates to nobody", "agent.delegates"],
    ["has changed since it was applied", "torpor apply"],
    ["open to other users", `chmod 600 ${config}`],
  ] as const) {
    expect(wrong.find(({ message }) => message.includes(words))?.fix, words).toContain(fix);
  }
});
