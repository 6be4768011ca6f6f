import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ProcSource } from "./proc.ts";

let root: string;

function add(pid: number, name: string, state = "S", threads = 1) {
  mkdirSync(join(root, `${pid}`));
  const fields = [state, 1, pid, pid, 0, ...Array(12).fill(0), threads, 0, 500, ...Array(10).fill(0), 1, 0];
  writeFileSync(join(root, `${pid}/stat`), `${pid} (${name}) ${fields.join(" ")}\n`);
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "torpor-proc-"));
  mkdirSync(join(root, "sys/kernel/random"), { recursive: true });
  writeFileSync(join(root, "sys/kernel/random/boot_id"), "boot\n");
  writeFileSync(join(root, "uptime"), "100.00 0\n");
  writeFileSync(join(root, "loadavg"), "0 0 0 1/1 7\n");
  add(process.pid, "node");
});
afterEach(() => rmSync(root, { recursive: true }));

test("a name can't pass for other fields", async () => {
  add(5_000_000, "a) Z 7 (b\n");
  const found = (await new ProcSource(root).readAll()).get(5_000_000);
  expect(found).toMatchObject({ name: "a) Z 7 (b\n", parent: 1, start: 5000, ignoresHangup: true });
});

test("a zombie is gone, unless its other threads work on", async () => {
  add(5_000_001, "dead", "Z");
  add(5_000_002, "headless", "Z", 3);
  expect([...(await new ProcSource(root).read([5_000_001, 5_000_002, 5_000_003])).keys()]).toEqual([5_000_002]);
});

test("a process that can't be read is an error, not a death", async () => {
  mkdirSync(join(root, "5000000/stat"), { recursive: true });
  await expect(new ProcSource(root).read([5_000_000])).rejects.toThrow(/process table can't be read/);
});

test("a table without Torpor in it is an error, not an empty machine", async () => {
  const source = new ProcSource(root);
  rmSync(join(root, `${process.pid}`), { recursive: true });
  await expect(source.read([5_000_000])).rejects.toThrow(/process table can't be read/);
  await expect(source.readAll()).rejects.toThrow(/process table can't be read/);
});
