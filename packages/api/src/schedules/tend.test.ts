import { hours, minutes, seconds } from "@torpor/core/time";
import { instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { eq, sql } from "drizzle-orm";
import { afterAll, expect, test, vi } from "vitest";
import { createTestPlane, person } from "../testing/plane.ts";
import { tendSchedules } from "./tend.ts";

const { plane, clock, api, close } = await createTestPlane();
afterAll(close);

const hourly = 'type = "interval"\ninterval_minutes = 60';

async function declare(name: string, schedule: string) {
  const source = `[agent]\nname = "${name}"\n[run]\ncommand = "true"\n[[schedules]]\nid = "s"\n${schedule}`;
  await api().agents.declare({ path: `/${name}/agent.toml`, source, timezone: "America/New_York" });
  await pass(0);
}

/** Moves the clock, and lets `servers` tend side by side until nothing is left to do. */
async function pass(ms: number, servers = 1) {
  clock.advance(ms);
  const tend = async () => {
    while ((await tendSchedules(plane)) <= 0);
  };
  await Promise.all(Array.from({ length: servers }, tend));
}

const sent = (address: string) => api().messages.list({ address });
const view = async (agent: string) => (await api().schedules.list({ agent }))[0];

/** Stands in for a host. */
async function end(agent: string, status: "answered" | "failed") {
  await plane.db
    .update(messages)
    .set({ status, endedAt: new Date(clock.now) })
    .where(sql`agent = ${agent} and ended_at is null`);
  await pass(0);
}

test("daily runs at 01:30 and 02:30 each fire once on the days that the clocks change", async () => {
  for (const day of ["2031-03-09", "2031-11-02"]) {
    clock.now = Date.parse(`${day}T04:00Z`);
    for (const hour of [1, 2]) await declare(`${day}-${hour}`, `type = "cron"\nhours = [${hour}]\nminute = 30`);
    for (let step = 0; step < 16; step++) {
      await pass(minutes(20));
      for (const hour of [1, 2]) await end(`${day}-${hour}`, "answered");
    }
    for (const name of [`${day}-1`, `${day}-2`]) {
      expect(await sent(name)).toHaveLength(1);
      await api().agents.remove({ name });
    }
  }
});

test("several servers that all believe they lead send one message and record one end", async () => {
  await declare("shared", hourly);
  await pass(hours(1), 4);
  expect(await sent("shared")).toMatchObject([{ source: "schedule", status: "queued" }]);
  await plane.db
    .update(messages)
    .set({ status: "failed", endedAt: new Date(clock.now) })
    .where(eq(messages.agent, "shared"));
  await pass(0, 4);
  expect(await api().events.list({ agent: "shared", type: "schedule.failed" })).toHaveLength(1);
  await pass(minutes(5), 4);
  expect(await sent("shared")).toHaveLength(2);
});

test("a paused agent's schedule waits, and catches up once", async () => {
  await declare("napper", hourly);
  await api().agents.pause({ name: "napper" });
  await pass(hours(5));
  expect(await sent("napper")).toEqual([]);
  await api().agents.unpause({ name: "napper" });
  await pass(0);
  await end("napper", "answered");
  expect(await sent("napper")).toHaveLength(1);
});

test("a run that no host took before it went stale is withdrawn", async () => {
  await declare("away", `${hourly}\nstale_after_minutes = 10`);
  await pass(hours(1));
  await pass(minutes(11));
  expect(await sent("away")).toMatchObject([{ status: "cancelled" }]);
  expect((await view("away"))?.last?.status).toBe("missed");
});

test("a message that the gateway refuses counts as a failed attempt", async () => {
  await declare("done", hourly);
  await plane.db
    .update(instances)
    .set({ closedAt: new Date(clock.now) })
    .where(eq(instances.address, "done"));
  await pass(hours(1));
  expect(await view("done")).toMatchObject({
    failing: true,
    last: { status: "failed", error: expect.stringContaining("closed") },
  });
});

test("the host is told to expect a run as far ahead as the last start took", async () => {
  const expecting = vi.spyOn(plane.links, "expect");
  await declare("slow", hourly);
  await plane.db.execute(sql`update instances set host = 'far', status = '{"startMs": 8000}' where address = 'slow'`);
  await pass(hours(1) - seconds(20));
  expect(expecting).not.toHaveBeenCalledWith("far", "slow", "schedule");
  await pass(seconds(11));
  expect(expecting).toHaveBeenCalledWith("far", "slow", "schedule");
  expect(await plane.db.$count(messages, eq(messages.agent, "slow"))).toBe(0);
  await plane.db.update(instances).set({ host: null, status: null }).where(eq(instances.address, "slow"));
});

test("run now sends one message, leaves the next run, and is not for viewers", async () => {
  await declare("eager", `${hourly}\ntext = "Go"`);
  const before = await view("eager");
  const run = { agent: "eager", id: "s" };
  await expect(api(person("viewer")).schedules.runNow(run)).rejects.toMatchObject({ code: "FORBIDDEN" });
  await expect(api().schedules.runNow({ ...run, id: "other" })).rejects.toMatchObject({ code: "NOT_FOUND" });

  const { id } = await api().schedules.runNow(run);
  await expect(api().schedules.runNow(run)).rejects.toMatchObject({ code: "CONFLICT" });
  await pass(0);
  await end("eager", "answered");
  expect(await sent("eager")).toMatchObject([{ id, payload: { text: "Go" } }]);
  expect(await view("eager")).toMatchObject({
    nextAt: before?.nextAt,
    running: null,
    last: { status: "answered", messageId: id },
  });
});
