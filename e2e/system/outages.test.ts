import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createHttpClient } from "@torpor/client/http";
import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";
import { createCertificate, createNetwork } from "./network.ts";
import { startOwnPostgres } from "./own-postgres.ts";

const HEARTBEAT_SECONDS = 2;

test("three hosts and two servers lose and repeat nothing through a partition, a killed server and a Postgres crash", async () => {
  const postgres = startOwnPostgres();
  const { address, machines } = createNetwork(3);
  const rig = await ownRig();
  const { cert, key } = createCertificate(rig.dir, address);
  const serve = (port, home) =>
    rig.server({
      home,
      args: [
        "--listen",
        address,
        "--port",
        port,
        "--tls-cert",
        cert,
        "--tls-key",
        key,
        "--heartbeat",
        `${HEARTBEAT_SECONDS}s`,
      ],
      env: { TORPOR_DATABASE_URL: postgres.url },
    });
  const [first, second] = await Promise.all([serve("18600", rig.home), serve("18700", rig.folder("second"))]);
  const apiOf = (server) => createHttpClient(JSON.parse(readFileSync(join(server.home, "connection.json"), "utf8")));

  const agents = {};
  for (const [index, [name, server]] of Object.entries({ a: first, b: second, c: second }).entries()) {
    const { url } = await apiOf(server).system.info.query();
    await rig.agentd(name, { url, prefix: machines[index].prefix, env: { NODE_EXTRA_CA_CERTS: cert } });
    const lifecycle = { idle_timeout_seconds: 0.3 };
    agents[name] = await rig.scripted(`on-${name}`, {
      manifest: { placement: { host: name }, lifecycle, gateway: { max_queued: 10_000 } },
    });
  }

  const followed = [];
  const following = rig.api.events.follow.subscribe({ since: 0 }, { onData: ({ id }) => followed.push(id) });

  // A sender that hears nothing back tries the other server, with the same key.
  const sent = { a: [], b: [], c: [] };
  let attempts = 0;
  async function post(name, payload = {}) {
    const text = `${name}-${sent[name].length}`;
    const input = { address: `on-${name}`, id: text, payload: { text, ...payload } };
    const { id } = await until(`${text} to be taken`, () =>
      apiOf(attempts++ % 2 ? first : second).messages.send.mutate(input),
    );
    sent[name].push({ id, text });
    return id;
  }
  const answered = async (id) => (await rig.api.messages.get.query({ id })).status === "answered";
  const bothAnswer = async () => {
    const counts = { a: sent.a.length, b: sent.b.length };
    for (const name of ["a", "b"])
      await until(`${name} to answer again`, () => answered(sent[name][counts[name] + 1].id));
  };
  let flowing = true;
  const traffic = ["a", "b"].map(async (name) => {
    for (let count = 0; flowing; count++) {
      await post(name);
      // Now and then the pause is long enough for the agent to go cold.
      await sleep(count % 8 === 7 ? 400 : 50);
    }
  });

  try {
    await post("c", { hold: "partition" });
    const before = await rig.until("on-c", ({ blockers }) => blockers.some(({ kind }) => kind === "turn"));
    await until("the agent to read it", () => agents.c.texts().length === 1);
    machines[2].cutOff();
    const tenHeartbeats = sleep(10 * HEARTBEAT_SECONDS * 1000);
    const waiting = await post("c");

    expect(await rig.until("on-c", ({ stale }) => stale)).toMatchObject({
      host: "c",
      state: "active",
      generation: before.generation,
    });
    expect((await rig.api.hosts.list.query()).map(({ reachable }) => reachable)).toEqual([true, true, false]);
    expect(await rig.api.messages.get.query({ id: waiting })).toMatchObject({
      status: "queued",
      waiting: expect.stringMatching(/unreachable/),
    });
    agents.c.release("partition");
    await bothAnswer();

    await second.kill();
    const count = sent.b.length;
    await until("the other server to take messages alone", () => sent.b.length > count + 3);
    await second.start();
    await bothAnswer();

    postgres.crash();
    const refused = await rig.http("/api/messages/on-a", { method: "POST", body: '{"text":"refused"}' });
    expect([refused.status, await refused.json()]).toEqual([
      503,
      { error: expect.stringMatching(/database is unavailable/) },
    ]);
    postgres.start();
    await bothAnswer();

    flowing = false;
    await tenHeartbeats;
    expect(await rig.show("on-c")).toMatchObject({
      host: "c",
      stale: true,
      state: "active",
      generation: before.generation,
    });
    machines[2].reconnect();
  } finally {
    flowing = false;
  }
  await Promise.all(traffic);

  for (const [name, messages] of Object.entries(sent)) {
    await until(`${name} to answer its last message`, () => answered(messages.at(-1).id));
    const inbox = await apiOf(second).messages.list.query({ address: `on-${name}`, limit: 1000 });
    expect(inbox.map(({ status, output }) => [status, output])).toEqual(messages.map(({ text }) => ["answered", text]));
    expect(agents[name].texts()).toEqual(messages.map(({ text }) => text));
  }

  const logged = (await rig.api.events.list.query({ since: 0, limit: 10_000 })).map(({ id }) => id);
  await until("the follower to catch up", () => followed.at(-1) >= logged.at(-1));
  following.unsubscribe();
  expect(followed.slice(0, logged.length)).toEqual(logged);
});
