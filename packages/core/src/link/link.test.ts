import { expect, test } from "vitest";
import { assignmentOf } from "../testing/agents.ts";
import { LINK_VERSION } from "./frames.ts";
import { Offers } from "./offer.ts";
import { Outbox } from "./outbox.ts";
import { receive } from "./receive.ts";
import { reconcile } from "./reconcile.ts";

test("facts count once and in order, however often they are sent", () => {
  const outbox = new Outbox();
  const [one, two, three] = ["a", "b", "c"].map((fact) => outbox.add([fact]));
  expect(outbox.batch(2)).toEqual([one, two]);
  expect(receive(1, [one, two, three])).toEqual({ facts: ["b", "c"], acked: 3 });
  expect(receive(1, [three])).toEqual({ facts: [], acked: 1 });

  outbox.ack(2);
  outbox.ack(1);
  expect([outbox.batch(), outbox.add([]).seq]).toEqual([[three], 4]);
});

test("an order goes directly only if it is the very next one", () => {
  const offers = new Offers();
  const assignment = assignmentOf("a");
  const [one, two, three] = [1, 2, 3].map((seq) => ({ seq, type: "reap" }));
  offers.read(assignment, [one]);
  expect(offers.direct(assignment, three)).toBeNull();
  expect(offers.read(assignment, [one, two, three])).toMatchObject({ after: 1, orders: [two, three] });
  expect(offers.direct(assignment, two)).toBeNull();
});

const hello = { linkVersion: LINK_VERSION, homeId: "home", databaseId: "db", acked: 4, applied: [] };
const known = { databaseId: "db", homeId: "home", acked: 5, placements: new Map([["a", { epoch: 1, seq: 7 }]]) };

test.each([
  ["an ack that was lost", {}, { type: "continued", acked: 5 }],
  ["a new home", { homeId: "new", databaseId: null, acked: 0 }, { type: "wiped", acked: 0 }],
  ["another database", { databaseId: "other" }, { type: "restored" }],
  ["facts that the database has lost", { acked: 9 }, { type: "restored", acked: 9 }],
  ["orders that the database has lost", { applied: [{ address: "a", epoch: 1, seq: 8 }] }, { type: "restored" }],
  ["another version", { linkVersion: 0 }, { type: "refused", error: expect.stringContaining("on this host") }],
])("a host comes back with %s", (_, change, meeting) => {
  expect(reconcile({ ...hello, ...change }, known)).toMatchObject(meeting);
});
