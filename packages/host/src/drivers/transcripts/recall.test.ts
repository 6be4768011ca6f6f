import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudeTranscripts } from "../claude-code/transcripts.ts";
import { ResumeError } from "../driver.ts";
import { temporaryPlace, writeLines } from "../harness/testing.ts";
import { MAX_COPIED_BYTES } from "./copy.ts";
import { keepTranscript } from "./keep.ts";
import { recall } from "./recall.ts";
import { refuseIfRegistered, refuseIfRunning } from "./sole-process.ts";

const idOf = (digit) => `${digit}`.repeat(36);

function conversation() {
  const place = temporaryPlace();
  const store = claudeTranscripts(place);
  const write = (digit, entry = {}) => {
    const path = writeLines(
      join(store.root, "p", `${idOf(digit)}.jsonl`),
      { type: "user", cwd: place.cwd, ...entry },
      { type: "assistant" },
    );
    utimesSync(path, digit, digit);
    return path;
  };
  const path = write(1);
  const session = { id: idOf(1), used: true, memo: JSON.stringify({ path }) };
  const copies = () => readdirSync(join(place.keepDir, "transcript")).filter((name) => name.endsWith(".gz"));
  return { place, store, write, path, session, copies, keep: () => keepTranscript(store, place, session) };
}

test.each([
  ["deleted", (path) => rmSync(path)],
  ["emptied", (path) => truncateSync(path)],
  ["cut short", (path) => truncateSync(path, statSync(path).size - 5)],
  ["overwritten with rubbish", (path) => writeFileSync(path, "\0\0\0")],
])("a transcript that was %s is restored from the latest copy", async (_how, damage) => {
  const { place, store, path, session, keep, copies } = conversation();
  await keep();
  appendFileSync(path, '{"type":"user","text":"more"}\n');
  await keep();
  const whole = readFileSync(path, "utf8");
  damage(path);

  expect(await recall(store, place, session)).toMatchObject({
    transcript: { path },
    notices: [{ event: "transcript_restored" }],
  });
  expect(readFileSync(path, "utf8")).toBe(whole);
  expect(copies().map((name) => statSync(join(place.keepDir, "transcript", name)).mode & 0o777)).toEqual([0o600]);
});

test("a transcript that the harness has rewritten shorter is left alone", async () => {
  const { place, store, path, session, keep } = conversation();
  await keep();
  writeLines(path, { type: "assistant" });
  expect((await recall(store, place, session)).notices).toEqual([]);
});

test("past the bound no copy is kept, not even a stale one", async () => {
  const { path, keep, copies } = conversation();
  await keep();
  truncateSync(path, MAX_COPIED_BYTES + 1);
  await keep();
  expect(copies()).toEqual([]);
});

test("a missing transcript refuses the teardown only if there was something in it", async () => {
  const { place, store, path, session, keep } = conversation();
  rmSync(path);
  await expect(keep()).rejects.toThrow("has had turns, but no transcript");
  for (const blank of [
    { ...session, used: false },
    { ...session, memo: '{"empty":true}' },
  ]) {
    await keepTranscript(store, place, blank);
    expect((await recall(store, place, blank)).transcript).toBeNull();
  }
});

test("a transcript that lacks the last turn refuses the teardown, however far back the turn is", async () => {
  const { place, store, path, session } = conversation();
  const keep = () => keepTranscript(store, place, { ...session, memo: JSON.stringify({ path, latest: "turn-7" }) });
  await expect(keep()).rejects.toThrow("a turn that is not in its transcript");
  appendFileSync(path, `turn-7${" ".repeat(512 * 1024 - 3)}`);
  await keep();
});

test("the last resort is the newest top-level transcript of the instance's own worktree", async () => {
  const { place, store, write, path, session } = conversation();
  rmSync(path);
  write(2);
  write(3);
  write(4, { isSidechain: true });
  write(5, { cwd: `${place.cwd}-3` });

  const own = { ...place, ownWorktree: true };
  expect(await recall(store, own, session)).toMatchObject({
    transcript: { id: idOf(3) },
    notices: [{ event: "transcript_substituted" }],
  });
  await expect(recall(store, place, session)).rejects.toThrow(ResumeError);
  await expect(recall(store, own, { ...session, memo: null })).rejects.toThrow(ResumeError);
});

test("a copy is never restored into another config folder", async () => {
  const { place, path, session, keep } = conversation();
  await keep();
  const elsewhere = claudeTranscripts({ ...place, env: { CLAUDE_CONFIG_DIR: "other" } });
  await expect(recall(elsewhere, place, session)).rejects.toThrow(path);
});

test("a lookup that fails is not a lost conversation", async () => {
  const { place, store, session } = conversation();
  rmSync(store.root, { recursive: true });
  symlinkSync(store.root, store.root);
  const error = await recall(store, place, session).catch((thrown) => thrown);
  expect(error.message).toContain("ELOOP");
  expect(error).not.toBeInstanceOf(ResumeError);
});

test.each(["--dangerously-skip-permissions", "../x", ""])("%j is no session id", async (id) => {
  const { place, store } = conversation();
  await expect(recall(store, place, { id, used: true, memo: null })).rejects.toThrow("is not a session id");
});

test("a session is refused to a second process, but not for an entry whose pid has been reused", async () => {
  const transcript = { id: "s", path: "" };
  await expect(refuseIfRegistered(transcript, [{ pid: process.pid, startedAt: Date.now() }])).rejects.toThrow(
    `pid ${process.pid}`,
  );
  await refuseIfRegistered(transcript, [{ pid: process.pid, startedAt: 0 }]);
});

test("a harness that was started on the session, or works where it was adopted from, has it", async () => {
  const { cwd } = temporaryPlace();
  const [resumed, other] = [`${process.pid}-resumed`, `${process.pid}-other`];
  writeFileSync(join(cwd, "omp"), "echo started; read line");
  const omp = spawn("sh", [join(cwd, "omp"), "--resume", resumed], { cwd, env: { PATH: process.env.PATH } });
  onTestFinished(() => void omp.kill());
  await once(omp.stdout, "data");

  await expect(refuseIfRunning({ id: resumed, path: "" }, "omp", null)).rejects.toThrow(`pid ${omp.pid}`);
  await expect(refuseIfRunning({ id: other, path: "" }, "omp", cwd)).rejects.toThrow(`pid ${omp.pid}`);
  await refuseIfRunning({ id: other, path: "" }, "omp", null);
});
