import fs, { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MiB } from "@torpor/core/limits";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Journal } from "./journal.ts";

let path = "";
beforeEach(() => {
  path = join(mkdtempSync(join(tmpdir(), "torpor-journal-")), "journal");
});
afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  rmSync(join(path, ".."), { recursive: true });
});

const open = (onTrouble = () => {}) => new Journal(path, onTrouble);

function contents() {
  const journal = open();
  journal.close();
  return Object.fromEntries(journal.under(""));
}

function write(...batches) {
  const journal = open();
  for (const batch of batches) {
    for (const [key, value] of Object.entries(batch))
      value === undefined ? journal.delete(key) : journal.set(key, value);
    journal.commit();
  }
  journal.close();
}

function replace(name, implementation) {
  const spy = vi.spyOn(fs, name).mockImplementation(implementation);
  syncBuiltinESMExports();
  return spy;
}

test("what was committed comes back, and what was not does not", () => {
  write({ a: 1, b: { text: "\0\ud800\n" } }, { a: undefined, c: null });
  const journal = open();
  journal.set("d", 4);
  journal.close();
  expect(contents()).toEqual({ b: { text: "\0\ud800\n" }, c: null });
});

test("a batch that is cut off at any byte is dropped whole, and the journal goes on", () => {
  write({ a: 1, b: 1 }, { a: 2, b: 2 });
  const whole = readFileSync(path);
  for (let end = whole.indexOf('[["a",2'); end <= whole.lastIndexOf("\n"); end++) {
    writeFileSync(path, Buffer.concat([whole.subarray(0, end), Buffer.alloc(end % 2 ? 100 : 0)]));
    write({ c: 3 });
    expect(contents()).toEqual({ a: 1, b: 1, c: 3 });
  }
});

test("after a power cut, nothing past a hole counts", () => {
  write({ a: 1 });
  appendFileSync(path, '2]]\n[["a",3]]\n');
  expect(contents()).toEqual({ a: 1 });
});

test("damage and an unknown format are refused, and the file is left as it is", () => {
  write({ a: 1 }, { b: 2 });
  const whole = readFileSync(path, "utf8");
  for (const [text, complaint] of [
    [whole.replace('[["a"', '[{"a"'), /damaged at byte/],
    [whole.replace('"version":1', '"version":2'), /not a journal of format 1/],
  ]) {
    writeFileSync(path, text);
    expect(open).toThrow(complaint);
    expect(readFileSync(path, "utf8")).toBe(text);
  }
});

test("the file stays small however often values are replaced", () => {
  write({ kept: 1 }, ...Array.from({ length: 200 }, (_, index) => ({ big: `${index}`.padEnd(100_000) })));
  expect(statSync(path).size).toBeLessThan(5 * MiB);
  expect(contents()).toEqual({ kept: 1, big: "199".padEnd(100_000) });
});

test("commits share syncs, and each is durable only after a sync that began later", () => {
  const syncs = [];
  replace("fdatasync", (_fd, done) => syncs.push(done));
  const journal = open();
  const durable = [];
  for (const n of [1, 2, 3, 4, 5]) {
    journal.set("n", n);
    journal.whenDurable(() => durable.push(n));
    journal.commit();
  }
  syncs[1](null);
  expect(durable).toEqual([]);
  syncs[0](null);
  expect(durable).toEqual([1, 2]);
  syncs[2](null);
  expect([durable, syncs.length]).toEqual([[1, 2, 3, 4, 5], 3]);
  journal.close();
});

test("while the disk is full nothing goes ahead, and afterwards all of it does", async () => {
  const troubles = [];
  const journal = open((error) => troubles.push(error?.message));
  const full = replace("writeSync", () => {
    throw new Error("ENOSPC");
  });
  const done = [];
  for (const key of ["a", "b"]) {
    journal.set(key, 1);
    journal.whenWritten(() => done.push(key));
    journal.commit();
  }
  expect([done, troubles]).toEqual([[], ["ENOSPC"]]);

  full.mockRestore();
  syncBuiltinESMExports();
  await expect.poll(() => done, { timeout: 30_000 }).toEqual(["a", "b"]);
  journal.close();
  expect([contents(), troubles]).toEqual([{ a: 1, b: 1 }, ["ENOSPC", undefined]]);
});

test("a failed sync is not trusted: the values are written to a new file first", async () => {
  const journal = open();
  const before = statSync(path).ino;
  const { fdatasync } = fs;
  replace("fdatasync", fdatasync).mockImplementationOnce((_fd, done) => done(new Error("EIO")));
  journal.set("a", 1);
  const durable = new Promise((resolve) => journal.whenDurable(() => resolve(statSync(path).ino)));
  journal.commit();
  expect(await durable).not.toBe(before);
  journal.close();
  expect(contents()).toEqual({ a: 1 });
});
