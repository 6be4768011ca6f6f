import { once } from "node:events";
import { instances } from "@torpor/db/schema/instances";
import { tokens } from "@torpor/db/schema/tokens";
import { afterAll, describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { missed } from "../bus/bus.ts";
import { runTokenStored } from "../bus/topics.ts";
import { addHost } from "../hosts/add.ts";
import { removeHost } from "../hosts/remove.ts";
import { person } from "../testing/plane.ts";
import { bearer, rawRequest, UPGRADE } from "../testing/raw-request.ts";
import { startTestServer } from "../testing/server.ts";
import { createToken } from "../tokens/create.ts";
import { listTokens } from "../tokens/list.ts";
import { revokeToken } from "../tokens/revoke.ts";
import { hashSecret } from "./secret.ts";

const server = await startTestServer({ publicUrl: "https://torpor.example" });
afterAll(server.close);
const { plane, url } = server;
const { host, port } = new URL(url);
const admin = bearer(server.token);

const mint = (terms = {}) => createToken(plane, person("admin"), { role: "viewer", ...terms });
const whoami = (headers, query = "") => rawRequest(`${url}/trpc/tokens.whoami${query}`, { headers });
const upgrade = (headers, query = "") => rawRequest(`${url}/trpc${query}`, { headers: { ...UPGRADE, ...headers } });

async function openSocket(headers, query = "") {
  const ws = new WebSocket(`${url}/trpc${query}`, { headers });
  await once(ws, "open");
  return { closed: once(ws, "close").then(([, why]) => String(why)) };
}

describe("loopback is not authentication", () => {
  const createAs = (headers) =>
    rawRequest(`${url}/trpc/tokens.create`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: '{"role":"admin","name":"intruder"}',
    });

  test.each([
    ["no token", {}, 401],
    ["a token that was never made", bearer("torpor_x"), 401],
    ["a token's hash", bearer(hashSecret(server.token)), 401],
    ["another site's Origin", { ...admin, origin: "https://other.example" }, 403],
    ["the Origin of another port on this machine", { ...admin, origin: `http://127.0.0.1:${Number(port) + 1}` }, 403],
    ["an opaque Origin", { ...admin, origin: "null" }, 403],
    ["another site's Host", { ...admin, host: `other.example:${port}` }, 403],
    ["a rebound name as Host and Origin", { ...admin, host: "other.example", origin: "http://other.example" }, 403],
    ["a Host that only starts like loopback", { ...admin, host: "127.0.0.1.other.example" }, 403],
    ["the public name over plain HTTP", { ...admin, host: "torpor.example", origin: "http://torpor.example" }, 403],
  ])("a request or an upgrade with %s is refused, and has no effect", async (_, headers, status) => {
    const answer = await createAs(headers);
    expect([answer.status, JSON.parse(answer.body)]).toEqual([status, { error: expect.any(String) }]);
    expect((await upgrade(headers)).status).toBe(status);
    expect((await listTokens(plane)).map(({ name }) => name)).not.toContain("intruder");
  });

  test.each([
    ["its own page", { origin: url }],
    ["a tunnel's other port", { host: "localhost:9000", origin: "http://localhost:9000" }],
    ["its proxy", { host: "torpor.example", origin: "https://torpor.example" }],
  ])("%s is let in", async (_, headers) => {
    expect((await whoami({ ...admin, ...headers })).status).toBe(200);
    expect((await upgrade({ ...admin, ...headers })).status).toBe(101);
  });
});

describe("tokens", () => {
  test("only the hash is stored", async () => {
    const { token } = await mint();
    expect(JSON.stringify(await plane.db.select().from(tokens))).not.toContain(token);
  });

  test("revoking one refuses its next request and closes its sockets", async () => {
    const { id, token } = await mint();
    const socket = await openSocket(bearer(token));
    expect((await whoami(bearer(token))).status).toBe(200);

    await revokeToken(plane, person("admin"), { id });
    expect((await whoami(bearer(token))).status).toBe(401);
    expect(await socket.closed).toMatch(/revoked/);
  });

  test("one that expires is refused, and its sockets close", async () => {
    const { token } = await mint({ expiresInMs: 60_000 });
    const socket = await openSocket(bearer(token));
    const { now } = plane;
    plane.now = () => now() + 60_000;
    try {
      expect((await whoami(bearer(token))).body).toMatch(/expired/);
      // Stands in for the timer, which is set for the real minute.
      plane.bus.publish(missed, null);
      expect(await socket.closed).toMatch(/expired/);
    } finally {
      plane.now = now;
    }
  });

  test("a removed host's socket closes, and it is told why when it dials again", async () => {
    const { token } = await addHost(plane, person("admin"), { name: "old" });
    const socket = await openSocket(bearer(token));
    await removeHost(plane, person("admin"), { name: "old" });
    await socket.closed;
    expect(await upgrade(bearer(token))).toMatchObject({ status: 410, body: expect.stringMatching(/old was removed/) });
  });

  test("a run's token is waited for while its host reports it, and ends with the run", async () => {
    const answer = whoami(bearer("run_early"));
    await whoami(admin);
    const runTokenHash = hashSecret("run_early");
    const moment = new Date();
    await plane.db
      .insert(instances)
      .values({ address: "a/b", agent: "a", key: "b", epoch: 1, createdAt: moment, placedAt: moment, runTokenHash });
    plane.bus.publish(runTokenStored(runTokenHash), null);
    expect(JSON.parse((await answer).body).result.data).toMatchObject({ kind: "run", actor: "a/b", source: "agent" });

    await plane.db.update(instances).set({ runTokenHash: null });
    expect((await whoami(bearer("run_early"))).status).toBe(401);
  });

  test("a subscription can't be had over HTTP, where revocation wouldn't end it", async () => {
    for (const path of ["events.follow", "events%2Efollow", "tokens.whoami,events.follow?batch=1"]) {
      expect((await rawRequest(`${url}/trpc/${path}`, { headers: admin })).status).toBe(405);
    }
  });
});

describe("signing a browser in", () => {
  async function signIn(token) {
    const asked = await rawRequest(`${url}/trpc/system.signInLink`, {
      method: "POST",
      headers: { ...bearer(token), "content-type": "application/json" },
    });
    const link = JSON.parse(asked.body).result.data.url.replace("https://torpor.example", url);
    const [session, key] = (await rawRequest(link)).headers["set-cookie"];
    return {
      link,
      session,
      headers: { cookie: session.split(";")[0], origin: url },
      query: `?key=${/=([^;]*)/.exec(key)[1]}`,
    };
  }

  test("a link works once, and gives a cookie that scripts and other sites can't use", async () => {
    const { link, session, headers, query } = await signIn((await mint({ name: "guest" })).token);
    expect(session).toMatch(new RegExp(`^torpor_${port}=.*HttpOnly.*SameSite=Strict`));
    expect(JSON.parse((await whoami(headers, query)).body).result.data).toMatchObject({
      role: "viewer",
      actor: "guest",
      source: "dashboard",
    });

    const again = await rawRequest(link);
    expect([again.headers.location, again.headers["set-cookie"]]).toEqual(["/?link=expired", undefined]);
  });

  test("a server on another port, which the browser shows the cookie to, can't replay it", async () => {
    const { headers } = await signIn(server.token);
    expect((await whoami({ ...headers, host })).status).toBe(401);
    expect((await upgrade(headers, "?key=guess")).status).toBe(401);
    expect((await whoami(bearer(headers.cookie.split("=")[1]))).status).toBe(401);
  });

  test("a link's code is not a token", async () => {
    const code = new URL(await server.signInLink()).searchParams.get("code");
    expect((await whoami(bearer(code))).status).toBe(401);
  });

  test("a session ends on signing out, and with its token", async () => {
    const { id, token } = await mint();
    const [first, second] = [await signIn(token), await signIn(token)];
    const [firstSocket, secondSocket] = [
      await openSocket(first.headers, first.query),
      await openSocket(second.headers, second.query),
    ];
    const isSignedIn = async ({ headers, query }) =>
      JSON.parse((await rawRequest(`${url}/session${query}`, { headers })).body).signedIn;

    await rawRequest(`${url}/session${first.query}`, { method: "DELETE", headers: first.headers });
    await firstSocket.closed;
    expect([await isSignedIn(first), await isSignedIn(second)]).toEqual([false, true]);

    await revokeToken(plane, person("admin"), { id });
    await secondSocket.closed;
    expect(await isSignedIn(second)).toBe(false);
  });
});
