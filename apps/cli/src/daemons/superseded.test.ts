import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { markSuperseded, refuseIfSuperseded } from "./superseded.ts";

test("an embedded database that Postgres has superseded is refused, and a new one is not", () => {
  const home = mkdtempSync(join(tmpdir(), "torpor-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  markSuperseded(home);
  mkdirSync(join(home, "database"));
  expect(() => refuseIfSuperseded(home)).not.toThrow();
  markSuperseded(home);
  expect(() => refuseIfSuperseded(home)).toThrow(/Set TORPOR_DATABASE_URL/);
});
