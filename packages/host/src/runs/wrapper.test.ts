import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { RunFolder } from "./folder.ts";
import { RunInput, wasUnreadFrom } from "./input.ts";
import { agentScript, supervisionScript } from "./script.ts";
import { Wrapper } from "./wrapper.ts";

const PATIENT = { timeout: 30_000, interval: 5 };
const started = [];

afterEach(() => {
  for (const { folder, wrapper } of started.splice(0)) {
    if (!wrapper.exited) process.kill(-wrapper.pid, "SIGKILL");
    rmSync(folder.path, { recursive: true });
  }
});

async function spare() {
  const folder = new RunFolder(mkdtempSync(join(tmpdir(), "torpor-wrapper-")));
  folder.create();
  const wrapper = await Wrapper.prepare(folder, {}, null);
  started.push({ folder, wrapper });
  return { folder, wrapper };
}

async function run(script, { env = {}, args = [] } = {}) {
  const { folder, wrapper } = await spare();
  const listener = { written: vi.fn(), refused: vi.fn() };
  const input = new RunInput(folder, listener);
  const agent = { command: "/bin/sh", args: ["-c", script, "agent", ...args], env: { PATH: process.env.PATH, ...env } };
  await wrapper.supervise(supervisionScript([], folder.path));
  wrapper.release(agentScript(agent, folder.file("tmp"), false));
  const out = () => readFileSync(folder.file("out"), "utf8");
  return {
    folder,
    wrapper,
    input,
    listener,
    prints: (text) => expect.poll(out, PATIENT).toBe(text),
    ends: async () => {
      await expect.poll(() => folder.numbers("status"), PATIENT).not.toEqual([]);
      input.close();
      await expect.poll(() => wrapper.exited, PATIENT).toBe(true);
      return folder.numbers("status")[0];
    },
  };
}

test("arguments and variables arrive as they are", async () => {
  const odd = `'"$(touch no) \`x\` \\ \n é😀\u0081 }`;
  const agent = await run('printf "%s|%s" "$1" "$held"', { args: [odd], env: { held: odd } });
  await agent.prints(`${odd}|${odd}`);
  expect(await agent.ends()).toBe(0);
});

test.runIf(process.platform === "linux")("the agent ignores no signal", async () => {
  const agent = await run("exec grep SigIgn /proc/self/status");
  await agent.prints("SigIgn:\t0000000000000000\n");
  await agent.ends();
});

test.runIf(process.platform === "linux")("with no descriptor left, a wrapper fails and says why", async () => {
  const { folder } = await spare();
  const prlimit = (...args) => `${execFileSync("prlimit", [`--pid=${process.pid}`, ...args])}`.trim();
  const usual = prlimit("--nofile", "--output=SOFT", "--noheadings");
  prlimit("--nofile=200:");
  const fds = [];
  expect(() => {
    for (;;) fds.push(openSync("/dev/null"));
  }).toThrow("EMFILE");
  const prepared = Wrapper.prepare(folder, {}, null);
  for (const fd of fds) closeSync(fd);
  prlimit(`--nofile=${usual}:`);
  await expect(prepared).rejects.toThrow("EMFILE");
});

test("the agent's stdin stays open without agentd, and ends on request", async () => {
  const agent = await run('while read -r line; do echo "$line"; done; exit 7');
  agent.input.send({ start: 0, text: "one" });
  agent.input.close();
  const next = new RunInput(agent.folder, agent.listener);
  next.send({ start: 0, text: "one" });
  next.send({ start: 4, text: "two" });
  await agent.prints("one\ntwo\n");
  next.close();
  process.kill(agent.wrapper.pid, "SIGUSR1");
  expect(await agent.ends()).toBe(7);
});

test("the wrapper outlives a SIGTERM to its group, and proves what was left unread", async () => {
  const agent = await run("read -r line; echo read; exec sleep 600");
  agent.input.send({ start: 0, text: "one" });
  agent.input.send({ start: 4, text: "two" });
  await agent.prints("read\n");
  process.kill(-agent.wrapper.pid, "SIGTERM");
  await agent.ends();
  expect([0, 3, 4].map((offset) => wasUnreadFrom(agent.folder, offset))).toEqual([false, false, true]);
});

test("a wrapper that was killed proves nothing about what it held", async () => {
  const agent = await run("exec sleep 600");
  agent.input.send({ start: 0, text: "one" });
  agent.input.close();
  process.kill(-agent.wrapper.pid, "SIGKILL");
  await expect.poll(() => agent.wrapper.exited, PATIENT).toBe(true);
  expect([0, 4].map((offset) => wasUnreadFrom(agent.folder, offset))).toEqual([false, true]);
});

test("a line too long for the FIFO is finished by the next agentd, from the very byte", async () => {
  const agent = await run("until [ -e go ]; do sleep 0.02; done; head -n 1");
  const line = { start: 0, text: Array.from({ length: 50_000 }, (_, index) => index).join("é") };
  agent.input.send(line);
  expect(agent.listener.written).not.toHaveBeenCalled();
  agent.input.close();
  const next = new RunInput(agent.folder, agent.listener);
  next.send(line);
  writeFileSync(join(agent.folder.file("tmp"), "go"), "");
  await agent.prints(`${line.text}\n`);
  next.close();
});

test("a write that agentd died in is never repeated", async () => {
  const agent = await run("cat");
  agent.input.send({ start: 0, text: "one" });
  agent.input.close();
  await agent.prints("one\n");
  const adopt = () => {
    writeFileSync(agent.folder.file("sent"), "0 4\n");
    const input = new RunInput(agent.folder, agent.listener);
    input.send({ start: 0, text: "one" });
    input.send({ start: 4, text: "two" });
    input.close();
    return input.certain;
  };
  expect(adopt()).toBe(true);
  // Without the FIFO's own word that the write took place, it may or may not have.
  utimesSync(agent.folder.file("in"), 0, 0);
  expect(adopt()).toBe(false);
  process.kill(agent.wrapper.pid, "SIGUSR1");
  await agent.ends();
  await agent.prints("one\ntwo\n");
});

test("an agent that has closed its stdin refuses a line", async () => {
  const agent = await run("exec <&-; echo closed; exec sleep 600");
  await agent.prints("closed\n");
  agent.input.send({ start: 0, text: "one" });
  expect(agent.listener.refused).toHaveBeenCalled();
  expect(wasUnreadFrom(agent.folder, 0)).toBe(true);
  agent.input.close();
});

test.each([false, true])(
  "a spare that is dismissed exits, having run nothing (supervising: %s)",
  async (supervising) => {
    const { folder, wrapper } = await spare();
    if (supervising) await wrapper.supervise(supervisionScript([], folder.path));
    await wrapper.dismiss();
    expect([wrapper.exited, folder.numbers("pid")]).toEqual([true, []]);
  },
);
