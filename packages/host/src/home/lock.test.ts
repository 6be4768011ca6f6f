import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { lockHome, lockOwner } from "./lock.ts";

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "torpor-lock-"));
});
afterEach(() => rmSync(home, { recursive: true }));

test("a second owner is refused, naming the first, while the other role is free", async () => {
  const lock = await lockHome(home, "agentd");
  await expect(lockHome(home, "agentd")).rejects.toThrow(`Another agentd (pid ${process.pid})`);
  expect([await lockOwner(home, "agentd"), await lockOwner(home, "server")]).toEqual([process.pid, null]);
  (await lockHome(home, "server")).release();
  lock.release();
  expect(await lockOwner(home, "agentd")).toBeNull();
});

test("a home is marked with its format, and one in a later format is refused", async () => {
  (await lockHome(home, "server")).release();
  expect(readFileSync(join(home, "format"), "utf8")).toBe("1\n");
  writeFileSync(join(home, "format"), "2\n");
  await expect(lockHome(home, "agentd")).rejects.toThrow(/newer Torpor/);
});

test("a home that is a plain file is refused by name", async () => {
  writeFileSync(join(home, "file"), "");
  await expect(lockHome(join(home, "file"), "server")).rejects.toThrow(/file is not a folder.*TORPOR_HOME/);
});

test("a file that names a living process locks nothing", async () => {
  writeFileSync(join(home, "server.lock"), `${process.ppid}`);
  expect(await lockOwner(home, "server")).toBeNull();
  (await lockHome(home, "server")).release();
});

test("an agent that outlives the owner doesn't keep the lock", async () => {
  const lock = await lockHome(home, "agentd");
  const agent = spawn("sleep", ["600"], { detached: true });
  onTestFinished(() => void agent.kill());
  await once(agent, "spawn");
  lock.release();
  expect(await lockOwner(home, "agentd")).toBeNull();
});
