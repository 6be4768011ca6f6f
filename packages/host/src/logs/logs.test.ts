import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MiB } from "@torpor/core/limits";
import { afterAll, expect, test } from "vitest";
import { Logs } from "./logs.ts";

const root = mkdtempSync(join(tmpdir(), "torpor-logs-"));
const logs = new Logs((address) => join(root, address, "log"));
afterAll(() => rmSync(root, { recursive: true }));

test("the tail is the last lines, whether or not the last one is finished", () => {
  expect(logs.tail("a", 5)).toBe("");
  logs.append("a", "\none\n\ntwo\n");
  expect([0, 1, 2, 3, 9].map((count) => logs.tail("a", count))).toEqual([
    "",
    "two\n",
    "\ntwo\n",
    "one\n\ntwo\n",
    "\none\n\ntwo\n",
  ]);
  logs.append("a", "thr");
  expect(logs.tail("a", 2)).toBe("two\nthr");
});

test("a log keeps its newest lines under a cap", () => {
  for (let line = 0; line < 100; line++) logs.append("b", `${`${line}`.padEnd(100_000)}\n`);
  const sizes = readdirSync(join(root, "b")).map((file) => statSync(join(root, "b", file)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2.5 * MiB);
  expect(logs.tail("b", 3).split(/\s+/)).toEqual(["97", "98", "99", ""]);
});

test("a follower hears one instance, until it stops", () => {
  const heard = [];
  const stop = logs.follow("c", (text) => heard.push(text));
  logs.remark("c", ["hello"]);
  logs.append("d", "other\n");
  stop();
  logs.append("c", "late\n");
  expect(heard).toEqual(["[torpor] hello\n"]);
});
