import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { minutes } from "@torpor/core/time";
import { deliveries } from "@torpor/db/schema/deliveries";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import { afterAll, beforeEach, expect, test } from "vitest";
import { type NewEvent, recordEvents } from "../events/record.ts";
import { reloadConfig } from "../sources/config.ts";
import { createTestPlane } from "../testing/plane.ts";
import { type Announcement, announce } from "./announce.ts";

// No courier runs here, so nothing is ever sent.
const { plane, clock, api, close } = await createTestPlane();
afterAll(close);

const notifier = (path: string, more = "") =>
  `[[notifiers]]\ndriver = "webhook"\nurl = "http://127.0.0.1/${path}"\n${more}\n`;

for (const [name, notifiers] of Object.entries({
  coder: notifier("coder", 'events = ["host_unreachable", "teardown_failed"]') + notifier("fleet"),
  other: notifier("other"),
})) {
  const source = `[agent]\nname = "${name}"\n[run]\ncommand = "true"\n${notifiers}`;
  await api().agents.declare({ path: `/${name}/agent.toml`, source, timezone: "UTC" });
}
writeFileSync(join(plane.home, "config.toml"), notifier("fleet"));
await reloadConfig(plane);
beforeEach(async () => void (await plane.db.delete(deliveries)));

async function happen(...events: Partial<NewEvent>[]) {
  await recordEvents(
    plane.db,
    events.map((event) => ({ at: clock.now, type: "", actor: "torpor", summary: "", critical: true, ...event })),
  );
  while (await announce(plane));
  const rows = await plane.db.select().from(deliveries).orderBy(deliveries.id);
  return rows
    .map(({ body }) => body as Announcement)
    .map(({ owner, notice }) => `${owner ?? "fleet"}: ${notice.event}`);
}

test("an event goes to its agent's notifiers that want it and to the fleet's, once to each place", async () => {
  const crash = { type: "receipt", address: "coder", data: { reason: "crashed" } };
  expect(await happen({ type: "stop_failed", address: "coder" }, crash)).toEqual([
    "fleet: teardown_failed",
    "coder: teardown_failed",
    "fleet: recycled",
  ]);
  expect(await happen()).toHaveLength(3);
});

test("an unreachable host is told to the agents that have an instance on it", async () => {
  await plane.db.update(instances).set({ host: "laptop" }).where(eq(instances.address, "coder"));
  expect(await happen({ type: "host.unreachable", host: "laptop" })).toEqual([
    "fleet: host_unreachable",
    "coder: host_unreachable",
  ]);
});

test("a crash loop is told once in five minutes", async () => {
  const crash = { type: "receipt", address: "coder", data: { reason: "crashed" } };
  expect(await happen(crash, crash, crash)).toHaveLength(1);
  clock.advance(minutes(4));
  expect(await happen(crash)).toHaveLength(1);
  clock.advance(minutes(1));
  expect(await happen(crash)).toHaveLength(2);
});

test("a hundred hosts going away make twenty notices and a note", async () => {
  const told = await happen(...Array.from({ length: 100 }, (_, at) => ({ type: "host.unreachable", host: `h${at}` })));
  expect([told.length, told.at(-1)]).toEqual([21, "fleet: overflow"]);
});

test("nothing that is stored for a notice holds its destination", async () => {
  await happen({ type: "stop_failed", address: "coder" });
  expect(JSON.stringify(await plane.db.select().from(deliveries))).not.toContain("127.0.0.1");
});
