import { appRouter } from "@torpor/api/router";
import { createLog } from "@torpor/api/server/log";
import { openPlane } from "@torpor/api/server/open-plane";
import { person } from "@torpor/api/testing/plane";
import { scriptedFleet } from "@torpor/api/testing/scripted-fleet";
import { PATIENTLY } from "@torpor/api/testing/scripted-host";
import { sql } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test } from "vitest";

const near = await scriptedFleet();
const host = await near.host("only");

const [{ name }] = await near.plane.db.execute(sql`select current_database() as name`);
const databaseUrl = new URL(name, process.env.TORPOR_TEST_DATABASE_URL).href;
const { plane, close } = await openPlane({ ...near.plane, databaseUrl, log: createLog("silent") });
afterAll(close);
/** A second control plane, which holds no link. */
const far = appRouter.createCaller({ plane, caller: person("admin"), server: { url: "", stop() {} } });
const either = (n) => (n % 2 === 0 ? near.api() : far);
const accepted = async (sends) => (await Promise.allSettled(sends)).flatMap(({ value }) => value ?? []);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test("senders on both get every message to the host once, each sender's in order", async () => {
  await near.apply("shared", "[gateway]\nper_minute = 0\nmax_queued = 1000");
  await Promise.all(
    times(8, async (sender) => {
      for (let n = 0; n < 25; n++)
        await either(sender + n).messages.send({ address: "shared", payload: { sender, n } });
    }),
  );
  await host.order("shared", "message", 200);
  const payloads = host.ordersOf("shared", "message").map(({ mail }) => JSON.parse(mail.payload));
  const bySender = times(8, (sender) => payloads.filter((payload) => payload.sender === sender).map(({ n }) => n));
  expect(bySender).toEqual(times(8, () => times(25, (n) => n)));
});

test("the caps and a key hold exactly when both are sent to at once", async () => {
  await near.apply("queue", "[gateway]\nper_minute = 0\nmax_queued = 1");
  await near.apply("rate", 'key = "k"\n[gateway]\nper_minute = 3');
  for (const n of [0, 1]) await either(n).messages.send({ address: `rate/${n}` });

  for (let round = 0; round < 10; round++) {
    const session = `round ${round}`;
    expect(await accepted(times(6, (n) => either(n).messages.send({ address: "queue", session })))).toHaveLength(1);
    const repeats = await Promise.all(times(6, (n) => either(n).messages.send({ address: "shared", id: session })));
    expect(new Set(repeats.map(({ id }) => id)).size).toBe(1);
  }
  expect(await accepted(times(6, (n) => either(n).messages.send({ address: `rate/${n % 2}` })))).toHaveLength(1);
});

test("a message never overtakes the change of manifest that came before it, even if the nudge is lost", async () => {
  await near.apply("edited");
  const { relay } = plane.bus;
  plane.bus.relay = null;
  onTestFinished(() => {
    plane.bus.relay = relay;
  });
  for (let n = 1; n <= 5; n++) {
    const source = `[agent]\nname = "edited"\n[run]\ncommand = "v${n}"`;
    await far.agents.declare({ path: "/edited/agent.toml", source, timezone: "UTC" });
    await near.api().messages.send({ address: "edited" });
    const { seq } = await host.order("edited", "message", n);
    const carries = (frame) =>
      frame.assignment?.address === "edited" && frame.orders.some((order) => order.seq === seq);
    const before = host.frames.slice(0, host.frames.findIndex(carries));
    expect(before.findLast(({ agent }) => agent?.spec.name === "edited").agent.spec.command).toBe(`v${n}`);
  }
});

test("asks, streams and their input reach a host on the other server", async () => {
  const text = "a long log\0\n".repeat(20_000);
  host.answer = () => ({ text });
  expect(await far.instances.logs({ address: "shared" })).toEqual({ text });

  const heard = [];
  const stream = plane.links.open(
    "only",
    { type: "hold", address: "shared", actor: "ann" },
    { data: (data) => heard.push(data), closed() {} },
  );
  plane.links.input(stream.id, { type: "keys", text: "ls" });
  await host.signal({ type: "data", id: stream.id, text: "out" });
  await expect.poll(() => heard, PATIENTLY).toEqual(["out"]);
  stream.close();
  const frames = () => host.frames.filter(({ id }) => id === stream.id).map(({ type }) => type);
  await expect.poll(frames, PATIENTLY).toEqual(["open", "input", "close"]);
});

test("a link and a waiter outlast the loss of every connection to Postgres", async () => {
  await near.apply("patient");
  const waiting = far.messages.send({ address: "patient", wait: true });
  await host.order("patient", "message");
  const everyone = sql`select pg_terminate_backend(pid) from pg_stat_activity where datname = ${name} and pid <> pg_backend_pid()`;
  await near.plane.db.execute(everyone);

  await expect.poll(() => far.messages.send({ address: "patient", id: "next" }), PATIENTLY).toBeDefined();
  await host.order("patient", "message", 2);
  await expect.poll(() => host.handle("patient", 1, { output: "done" }).then(() => true), PATIENTLY).toBe(true);
  expect(await waiting).toMatchObject({ output: "done" });
});

test("a host that comes back on the other server ends its older link, and stays reachable", async () => {
  const { ended } = host;
  host.plane = plane;
  await host.connect();
  expect(await ended).toMatchObject({ message: expect.stringMatching(/newer connection/) });
  await near.api().messages.send({ address: "patient" });
  await host.order("patient", "message", 3);
  expect(await far.hosts.list()).toMatchObject([{ reachable: true }]);
  await host.disconnect();
});
