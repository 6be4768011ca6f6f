import { expect, test } from "vitest";
import { hours } from "../time.ts";
import { concernsOf } from "./concerns.ts";

const since = new Date(0).toISOString();
const quiet = {
  address: "coder/7",
  host: "a",
  residency: "on-demand",
  state: "active",
  since,
  error: null,
  blockers: [],
  sideProcesses: [],
};
const kinds = (instance, now) => concernsOf({ ...quiet, ...instance }, now).map(({ kind }) => kind);

test("an instance asks for a person once it has been held, or has leaked, for over a day", () => {
  const held = { blockers: [{ kind: "job", detail: "npm run dev", since }] };
  const leaking = { state: "cold", sideProcesses: [{ pid: 9, command: "vite", pssBytes: 1, since }] };

  expect([kinds(held, hours(23)), kinds(leaking, hours(23))]).toEqual([[], []]);
  expect([kinds(held, hours(25)), kinds(leaking, hours(25))]).toEqual([["held"], ["leaking"]]);
  expect(kinds({ ...held, residency: "always" }, hours(25))).toEqual([]);
});

test("a failure asks at once", () => {
  expect(concernsOf({ ...quiet, error: "the flush failed" }, 0)).toMatchObject([
    { kind: "failure", detail: "the flush failed" },
  ]);
});
