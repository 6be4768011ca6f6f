import { expect, test } from "vitest";
import { GiB } from "../limits.ts";
import { explainUnplaced, rankHosts } from "./rank.ts";

const ANYWHERE = { host: null, labels: {} };
const host = (name, gib, { budgetBytes = null, ...rest } = {}) => ({
  name,
  labels: {},
  reachable: true,
  draining: false,
  heldBytes: 0,
  newcomers: 0,
  slow: false,
  memory: { availableBytes: gib * GiB, budgetBytes },
  ...rest,
});

test("the host with the most room comes first, within its budget and after those just placed on it", () => {
  const hosts = [
    host("budgeted", 64, { budgetBytes: 8 * GiB, heldBytes: 7 * GiB }),
    host("crowded", 8, { newcomers: 20 }),
    host("plain", 4),
  ];
  expect(rankHosts(ANYWHERE, hosts).ranked).toEqual(["plain", "crowded", "budgeted"]);
});

test("when no host will do, the error says why of each", () => {
  const labels = { region: "eu" };
  const hosts = [
    host("us", 8),
    host("away", 8, { labels, reachable: false }),
    host("old", 8, { labels, draining: true }),
  ];
  const { ranked, objections } = rankHosts({ host: null, labels }, hosts);
  expect(ranked).toEqual([]);
  expect(explainUnplaced("coder", objections)).toBe(
    "No host can run coder: us lacks the label region=eu; away is unreachable; old is draining",
  );
});

test("a named host is the only choice", () => {
  expect(rankHosts({ host: "small", labels: {} }, [host("big", 64), host("small", 1)]).ranked).toEqual(["small"]);
  expect(rankHosts({ host: "typo", labels: {} }, [host("big", 64)]).objections).toEqual([
    { host: "typo", why: "has not been added" },
  ]);
});
