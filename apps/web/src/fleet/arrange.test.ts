import { expect, test } from "vitest";
import { natural, sortBy } from "../words/order.ts";
import { filterInstances, groupInstances, sortInstances } from "./arrange.ts";
import { addUp } from "./totals.ts";

const instance = (address, rest = {}) => ({
  address,
  agent: address.split("/")[0],
  host: "a",
  driver: "command",
  residency: "on-demand",
  state: "cold",
  blockers: [],
  sideProcesses: [],
  pssBytes: 0,
  releasedBytes: 0,
  processes: 0,
  threads: 0,
  ...rest,
});
const addresses = (instances) => instances.map(({ address }) => address);

const fleet = [
  instance("coder/task-10", {
    state: "active",
    pssBytes: 300,
    blockers: [
      { kind: "turn", detail: "" },
      { kind: "approval", detail: "Push?" },
    ],
  }),
  instance("coder/task-9", { releasedBytes: 500, sideProcesses: [{ pssBytes: 40 }], host: "b" }),
  instance("Butler", { state: "active", pssBytes: 100, residency: "always" }),
  instance("__proto__", { host: null }),
];

const ordered = sortBy(fleet, ({ address }) => natural(address));

test("addresses sort as a person would count them", () => {
  expect(addresses(sortInstances(ordered, ""))).toEqual(["__proto__", "Butler", "coder/task-9", "coder/task-10"]);
});

test("ties keep the order of addresses, also when descending", () => {
  expect(addresses(sortInstances(ordered, "-pss"))).toEqual(["coder/task-10", "Butler", "__proto__", "coder/task-9"]);
});

test("a sort that the URL made up falls back to the address", () => {
  expect(sortInstances(fleet, "-constructor")).toEqual(sortInstances(fleet, ""));
});

test("a search needs every word, and looks at blockers too", () => {
  expect(addresses(filterInstances(fleet, { q: "CODER push" }))).toEqual(["coder/task-10"]);
  expect(filterInstances(fleet, { q: ".*" })).toEqual([]);
});

test("grouping puts a heading before each host's instances", () => {
  const lines = groupInstances(fleet, "host").map((line) => line.group ?? line.instance.address);
  expect(lines).toEqual(["a", "coder/task-10", "Butler", "b", "coder/task-9", "Not placed", "__proto__"]);
});

test("every byte is put down to one reason, which finds its instances again", () => {
  const { holds, runtimeBytes, sideBytes, releasedBytes } = addUp(fleet);
  expect({ runtimeBytes, sideBytes, releasedBytes }).toEqual({ runtimeBytes: 400, sideBytes: 40, releasedBytes: 500 });
  expect(holds.map(({ hold, bytes }) => [hold, bytes, ...addresses(filterInstances(fleet, { q: "", hold }))])).toEqual([
    ["approval", 300, "coder/task-10"],
    ["always", 100, "Butler"],
    ["side", 40, "coder/task-9"],
  ]);
});
