import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { MiB } from "@torpor/core/limits";
import { knownTables } from "@torpor/db/tables";
import { sql } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { applyManifest } from "../agents/apply.ts";
import { recordEvents } from "../events/record.ts";
import { appRouter } from "../router.ts";
import { person } from "../testing/plane.ts";
import { bearer, rawRequest } from "../testing/raw-request.ts";
import { startTestServer } from "../testing/server.ts";

const server = await startTestServer();
afterAll(server.close);
const { plane, url } = server;
const api = appRouter.createCaller({ plane, caller: person("admin") });

const declare = (name, more = "") =>
  applyManifest(plane, person("admin"), {
    path: `/${name}/agent.toml`,
    source: `[agent]\nname="${name}"\n[run]\ncommand="cat"\n${more}`,
    timezone: "UTC",
  });
await declare("desk", '[lifecycle]\nresidency="on-demand"\nkey="ticket"\n[gateway]\nper_minute=0');
await declare("narrow", "[gateway]\nper_minute=1");

async function ask(method, path, body, headers = {}) {
  const answer = await rawRequest(url, { method, path, body, headers: { ...bearer(server.token), ...headers } });
  return { ...answer, json: answer.headers["content-type"] === "application/json" ? JSON.parse(answer.body) : null };
}
const post = (address, body = "{}", headers) => ask("POST", `/api/messages/${address}`, body, headers);

describe("messages", () => {
  test("one is acknowledged with 202, attested as HTTP, and the same under the same key", async () => {
    const first = await post("desk/1", '{"source":"cli","text":"hi"}', { "idempotency-key": "k" });
    expect(first).toMatchObject({
      status: 202,
      json: { address: "desk/1", status: "queued", source: "http", actor: "admin" },
    });
    expect((await post("desk/1", "{}", { "idempotency-key": "k" })).json.id).toBe(first.json.id);
    expect(await ask("GET", `/api/messages?id=${first.json.id}`)).toMatchObject({
      status: 200,
      json: { payload: { text: "hi" } },
    });
  });

  test("a wait ends with the message, or at its timeout", async () => {
    const waiting = post("desk/2?wait=1");
    await expect.poll(() => api.messages.list({ address: "desk/2" }), { timeout: 30_000 }).toHaveLength(1);
    await api.messages.cancel((await api.messages.list({ address: "desk/2" }))[0]);
    expect(await waiting).toMatchObject({ status: 200, json: { status: "cancelled" } });
    expect(await post("desk/2?wait=1&timeout_seconds=0.01")).toMatchObject({ status: 202, json: { status: "queued" } });
  });

  test("a body may start with a byte order mark", async () => {
    expect(await post("desk/1", '\ufeff{"text":"hi"}')).toMatchObject({ status: 202 });
  });

  test("a sender that reads only after sending all of a large body hears why it was refused", async () => {
    const wire = connect(new URL(url).port, "127.0.0.1").pause();
    const headers = `host: localhost\r\nconnection: close\r\nauthorization: Bearer ${server.token}`;
    wire.write(`POST /api/messages/desk HTTP/1.1\r\n${headers}\r\ncontent-length: ${16 * MiB}\r\n\r\n`);
    await promisify(wire.write).call(wire, Buffer.alloc(16 * MiB));
    expect(await text(wire)).toMatch(/^HTTP\/1.1 413 .*1 MiB/s);
  });

  test.each([
    ["text that isn't JSON", "desk/3", "{", {}, 400, /not valid JSON/],
    ["a broken escape", "desk/%zz", "{}", {}, 400, /percent/],
    ["a wait that makes no sense", "desk/3?wait=soon", "{}", {}, 400, /wait must be/],
    ["an unknown agent", "nobody", "{}", {}, 404, /no agent/],
    ["a payload over the limit", "desk/3", `"${"x".repeat(MiB)}"`, {}, 413, /1 MiB/],
    [
      "one that doesn't say its length",
      "desk/3",
      `"${"x".repeat(MiB)}"`,
      { "transfer-encoding": "chunked" },
      413,
      /1 MiB/,
    ],
    ["one that is too deep", "desk/3", "[".repeat(100_000), {}, 413, /64 levels/],
  ])("%s is refused in words", async (_, address, body, headers, status, words) => {
    expect(await post(address, body, { connection: "keep-alive", ...headers })).toMatchObject({
      status,
      json: { error: expect.stringMatching(words) },
    });
    expect(await api.messages.list({ address: "desk/3" })).toEqual([]);
  });

  test("a wait is cut off when its token is revoked", async () => {
    const { id, token } = await api.tokens.create({ role: "operator" });
    const waiting = post("desk/7?wait=1", "{}", bearer(token)).catch((error) => error.code);
    await expect.poll(() => api.messages.list({ address: "desk/7" }), { timeout: 30_000 }).toHaveLength(1);
    await api.tokens.revoke({ id });
    expect(await waiting).toBe("ECONNRESET");
  });

  test("a rate limit says when to try again", async () => {
    await post("narrow");
    expect(await post("narrow")).toMatchObject({
      status: 429,
      headers: { "retry-after": expect.stringMatching(/^\d+$/) },
    });
  });

  test("a webhook reaches its own address and its own messages, whatever its payload says", async () => {
    const hook = bearer((await api.tokens.create({ role: "webhook", scope: "desk/4" })).token);
    const own = await post("desk", '{"ticket":4}', hook);
    const refused = [
      await post("desk/5", "{}", hook),
      await post("desk", '{"ticket":5}', hook),
      await post("narrow", "{}", hook),
    ];
    expect([own, ...refused].map(({ status }) => status)).toEqual([202, 403, 403, 403]);

    const read = async ({ json }) => (await ask("GET", `/api/messages?id=${json.id}`, undefined, hook)).status;
    expect([await read(own), await read(await post("desk/4"))]).toEqual([200, 404]);
  });
});

test("metrics show the fleet, and count each event once however often they are scraped", async () => {
  const event = { at: Date.now(), actor: "host:a", address: "narrow", summary: "" };
  await recordEvents(plane.db, [
    { ...event, type: "ready", data: { ms: 40 } },
    { ...event, type: "receipt", data: { reason: "idle" } },
    { ...event, type: "receipt", critical: true, data: { reason: "crashed" } },
  ]);
  await Promise.all([ask("GET", "/metrics"), ask("GET", "/metrics")]);
  expect((await ask("GET", "/metrics")).body.split("\n")).toEqual(
    expect.arrayContaining([
      'torpor_instances{agent="narrow",state="cold"} 1',
      'torpor_instances{agent="narrow",state="active"} 0',
      'torpor_pss_bytes{agent="narrow",host=""} 0',
      'torpor_queued_messages{agent="narrow"} 1',
      'torpor_wake_seconds_sum{agent="narrow"} 0.04',
      'torpor_recycles_total{agent="narrow",reason="idle"} 1',
      'torpor_failures_total{agent="narrow",kind="crashed"} 1',
    ]),
  );
});

describe("backups", () => {
  const backUp = async () => (await ask("GET", "/api/backup")).body;
  const restore = (body) => ask("PUT", "/api/backup?force=1", body);
  const agents = async () => (await api.agents.list()).map(({ name }) => name);

  test("one holds every table but sessions and what is on its way out, and no token", async () => {
    const backup = await backUp();
    const missing = knownTables().filter(({ name }) => !backup.includes(`\n["table","${name}"`));
    expect(missing.map(({ name }) => name)).toEqual(["deliveries", "event_stretches", "sign_ins"]);
    expect(backup).not.toContain(server.token);
  });

  test("an import erases nothing unless forced, and a damaged one changes nothing", async () => {
    const backup = await backUp();
    await declare("later");
    expect(await ask("PUT", "/api/backup", backup)).toMatchObject({
      status: 409,
      json: { error: expect.stringMatching(/--force/) },
    });

    for (const [damaged, words] of [
      ["", /incomplete/],
      ["hello\n", /not a backup/],
      [backup.slice(0, backup.lastIndexOf('["end"')), /incomplete/],
      [backup.replace(/\n\{.*/, ""), /incomplete/],
      [backup.replace('\n{"name":"desk"', '\n{"name"'), /agents are damaged/],
      [backup.replace(/(\["table","events".*\n)(.*\n).*\n/, "$1$2$2"), /events are damaged/],
      [backup.replace('["torpor-backup",1]', '["torpor-backup",2,"more"]'), /newer Torpor.*format 2/],
      [backup.replace('["table","agents"', '["table","pg_authid"'), /newer Torpor/],
    ]) {
      expect(await restore(damaged)).toMatchObject({ status: 400, json: { error: expect.stringMatching(words) } });
    }
    expect(await agents()).toEqual(["desk", "later", "narrow"]);
  });

  test("large rows come back whole, and a token that the backup has as revoked ends", async () => {
    const payload = { text: "é😀".repeat(100_000) };
    const { id } = (await post("desk/7", JSON.stringify(payload))).json;
    const { id: tokenId, token } = await api.tokens.create({ role: "viewer" });
    const revoked = new RegExp(`("id":"${tokenId}".*"revoked_at":)null`);

    expect((await restore((await backUp()).replace(revoked, '$1"2020-01-01"').trimEnd())).status).toBe(200);
    expect(await api.messages.get({ id })).toMatchObject({ payload });
    expect((await ask("GET", "/metrics", undefined, bearer(token))).status).toBe(401);
  });

  test("an import brings back what was, interrupts what was unfinished, and revives no token", async () => {
    const { id: tokenId, token } = await api.tokens.create({ role: "viewer" });
    const { id } = (await post("desk/6", String.raw`{"text":"\u0000\ud800${"\u2028"}\\"}`)).json;
    const backup = await backUp();
    await declare("latest");
    await api.tokens.revoke({ id: tokenId });

    const indexes = () => plane.db.execute(sql`select indexdef from pg_indexes order by 1`);
    const before = await indexes();
    expect((await restore(backup)).status).toBe(200);
    expect(await indexes()).toEqual(before);
    expect(await agents()).not.toContain("latest");
    expect(await api.messages.get({ id })).toMatchObject({
      status: "interrupted",
      payload: { text: "\0\ud800\u2028\\" },
    });
    expect((await ask("GET", "/metrics", undefined, bearer(token))).status).toBe(401);
    expect((await post("desk/6")).status).toBe(202);

    expect(await api.fleet.attention()).toContainEqual(expect.objectContaining({ kind: "interrupted", messageId: id }));
    await api.messages.retry({ id });
    expect(await api.fleet.attention()).not.toContainEqual(expect.objectContaining({ messageId: id }));
  });
});
