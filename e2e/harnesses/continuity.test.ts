import { execFile, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { sharedRig } from "../rig/vitest.ts";
import { startMockModel } from "./mock-model.ts";
import { Seat, type SeatOptions } from "./seat.ts";

const model = await startMockModel();
// As if Torpor had been started from inside Claude Code.
const rig = await sharedRig({
  env: {
    CLAUDECODE: "1",
    CLAUDE_CODE_CHILD_SESSION: "1",
    CLAUDE_CODE_SESSION_ID: randomUUID(),
    CLAUDE_CODE_MAX_RETRIES: "7",
  },
});
afterAll(() => model.stop());

const open = (name: string, options?: SeatOptions) => Seat.open(rig, model, "claude-code", name, options);

/** A cold seat whose conversation has the word MARKold. */
async function remembering(name: string, options?: SeatOptions) {
  const seat = await open(name, options);
  await seat.send("Remember MARKold");
  const { session } = await seat.suspend();
  return { seat, session, transcript: seat.transcripts()[0] as string };
}

function script(seat: Seat, body: string): string {
  const path = join(seat.home, "claude");
  writeFileSync(path, `#!/bin/bash\n${body.replaceAll("CLAUDE_BINARY", seat.harness.command)}\n`, { mode: 0o755 });
  return path;
}

test("an outer agent's markers are stripped, and the user's settings kept", async () => {
  const seat = await open("nested");
  const command = script(
    seat,
    'echo "$CLAUDECODE$CLAUDE_CODE_CHILD_SESSION$CLAUDE_CODE_SESSION_ID/$CLAUDE_CODE_MAX_RETRIES" >seen\nexec CLAUDE_BINARY "$@"',
  );
  await seat.apply({ run: { command }, tables: { env: { inherit: true, extra: seat.harness.env } } });
  await seat.send("Remember MARKold");
  await seat.suspend();
  expect((await seat.send("And?")).output).toBe("saw:MARKold");
  expect(readFileSync(seat.path("seen"), "utf8")).toBe("/7\n");
});

test("with turns but no transcript on disk, suspension is refused", async () => {
  const seat = await open("unsaved", { run: { args: ["--no-session-persistence"] } });
  await seat.send("Remember MARKold");
  await expect(seat.suspend()).rejects.toThrow(/has had turns, but no transcript/);
  expect(await seat.send("And?")).toMatchObject({ output: "saw:MARKold", generation: 1 });
});

test("with a transcript that has stopped growing, suspension is refused", async () => {
  const { seat } = await remembering("stale");
  await seat.apply({ run: { args: ["--no-session-persistence"] } });
  await seat.send("Remember MARKnew");
  await expect(seat.suspend()).rejects.toThrow(/a turn that is not in its transcript/);
});

test("the conversation goes on when the manifest names another folder", async () => {
  const { seat } = await remembering("rehoused");
  await seat.apply({ run: { working_dir: rig.folder("rehoused") } });
  await seat.send("Remember MARKnew");
  await seat.suspend();
  expect((await seat.send("And?")).output).toBe("saw:MARKold,MARKnew");
});

test("after /clear the next wake continues the new conversation", async () => {
  const { seat, session } = await remembering("cleared");
  await seat.send("/clear");
  expect((await seat.suspend()).session).not.toBe(session);
  await seat.send("Remember MARKnew");
  await seat.suspend();
  expect((await seat.send("And?")).output).toBe("saw:MARKnew");
});

test("a harness that echoes the id with no history fails the wake, naming the transcript", async () => {
  const { seat, session, transcript } = await remembering("echo");
  const forgetful = `CLAUDE_CONFIG_DIR=$(mktemp -d) exec CLAUDE_BINARY "\${@/#--resume/--session-id}"`;
  await seat.apply({ run: { command: script(seat, forgetful) } });
  const message = await seat.send("And?");
  expect(message).toMatchObject({ status: "failed", error: expect.stringContaining(transcript) });

  await seat.apply({});
  await rig.api.messages.retry.mutate({ id: message.id });
  expect((await seat.ended(message)).output).toBe("saw:MARKold");
  expect((await seat.show()).session).toBe(session);
});

test("a changed config folder fails the wake, until a person starts anew", async () => {
  const { seat, transcript } = await remembering("refiled");
  await seat.apply({ env: { CLAUDE_CONFIG_DIR: join(seat.home, "other") } });
  expect(await seat.send("And?")).toMatchObject({ status: "failed", error: expect.stringContaining(transcript) });

  await rig.api.instances.wake.mutate({ address: seat.name, fresh: true });
  expect((await seat.send("And?")).output).toBe("saw:");
  expect((await seat.events("fresh_start")).at(-1)?.summary).toContain("a person asked");
});

test("resume-or-fresh starts anew when the conversation is lost, and says why", async () => {
  const lifecycle = { continuity: "resume-or-fresh" };
  const { seat, transcript } = await remembering("lenient", { lifecycle });
  await seat.apply({ lifecycle, env: { CLAUDE_CONFIG_DIR: join(seat.home, "other") } });
  expect((await seat.send("And?")).output).toBe("saw:");
  expect((await seat.events("fresh_start")).at(-1)?.summary).toContain(transcript);
});

test("a workspace that has gone is an error, and the conversation waits for its return", async () => {
  const { seat, session } = await remembering("moved");
  const { cwd } = seat.harness;
  renameSync(cwd, `${cwd}-moved`);
  const message = await seat.send("And?");
  expect(message).toMatchObject({ status: "failed", error: expect.stringContaining(cwd) });

  renameSync(`${cwd}-moved`, cwd);
  await rig.api.messages.retry.mutate({ id: message.id });
  expect((await seat.ended(message)).output).toBe("saw:MARKold");
  expect((await seat.show()).session).toBe(session);
});

test("with its transcript and the copy gone, the newest conversation of its own worktree is taken, saying so", async () => {
  const repo = rig.folder("repo");
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", repo, "-c", "user.name=t", "-c", "user.email=t@localhost", ...args]);
  git("init", "--quiet");
  git("commit", "--quiet", "--allow-empty", "--message=Start");
  const options = { run: { working_dir: "." }, tables: { workspace: { git: repo } } };
  const { seat, transcript } = await remembering("worktree", options);
  const cwd = (await seat.show()).workspace as string;
  const other = randomUUID();
  await byHand(seat, other, cwd);
  rmSync(transcript);
  execFileSync("find", [rig.home, "-name", "*.jsonl.gz", "-path", `*${seat.name}*`, "-delete"]);

  expect((await seat.send("And?")).output).toBe("saw:MARKoutside");
  expect((await seat.show()).session).toBe(other);
  expect(await seat.events("transcript_substituted")).toHaveLength(1);
});

test("a conversation that began outside is adopted, but not while another process has it", async () => {
  const seat = await open("adopted");
  const session = randomUUID();
  const cwd = join(seat.home, "elsewhere");
  mkdirSync(cwd);
  await byHand(seat, session, cwd);
  const args = [
    "-p",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
    "--resume",
    session,
  ];
  const rival = spawn(seat.harness.command, args, { cwd, env: seat.harness.env });
  onTestFinished(() => void rival.kill());
  rival.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: "Hello" } })}\n`);
  await once(rival.stdout, "data");
  rival.stdout.resume();

  await rig.api.instances.adopt.mutate({ address: seat.name, session, workspace: cwd });
  const refused = await seat.send("And?");
  expect(refused).toMatchObject({ status: "failed", error: expect.stringContaining(`pid ${rival.pid}`) });

  rival.stdin.end();
  await once(rival, "exit");
  expect((await seat.send("And?")).output).toBe("saw:MARKoutside");
  expect(await seat.show()).toMatchObject({ session, workspace: cwd });
});

test("a wake of Codex follows its config as it is now, and not as the conversation began", async () => {
  const args = ["-c", 'approval_policy="never"', "-c", 'sandbox_mode="danger-full-access"'];
  const seat = await Seat.open(rig, model, "codex", "tightened", { run: { args } });
  await seat.send("Hello");
  await seat.suspend();
  const confined = ["-c", 'sandbox_mode="workspace-write"', "-c", "sandbox_workspace_write.network_access=true"];
  await seat.apply({ run: { args: [...confined, "-c", 'model="newer"'] } });
  await seat.send("Hello");
  await seat.suspend();
  const config = join(seat.home, ".codex/config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace(/^sandbox_mode.*/m, ""));
  await seat.apply({});
  await seat.send("Hello");
  await seat.suspend();
  const turns = readFileSync(seat.transcripts()[0] as string, "utf8").match(/^.*"type":"turn_context".*$/gm) ?? [];
  expect(turns.map((line) => JSON.parse(line).payload)).toMatchObject([
    { approval_policy: "never", sandbox_policy: { type: "danger-full-access" }, model: "mock-model" },
    {
      approval_policy: "on-request",
      sandbox_policy: { type: "workspace-write", network_access: true },
      model: "newer",
    },
    { sandbox_policy: { type: "read-only" }, model: "mock-model" },
  ]);
});

async function byHand({ harness }: Seat, session: string, cwd: string): Promise<void> {
  const run = promisify(execFile)(harness.command, ["-p", "--session-id", session], { cwd, env: harness.env });
  run.child.stdin?.end("Remember MARKoutside");
  await run;
}
