import { hash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { HEARTBEAT_HEADER } from "@torpor/core/link/frames";
import { sql } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { bearer, rawRequest, UPGRADE } from "../testing/raw-request.ts";
import { startTestServer } from "../testing/server.ts";
import { planNetwork } from "./listen.ts";
import { createLog } from "./log.ts";
import { startServer } from "./start.ts";

const folder = mkdtempSync(join(tmpdir(), "torpor-"));
const pages = {
  "out/index.html": '<script src="/_next/static/app.js"></script><script>start()</script>',
  "out/hosts.html": "hosts",
  "out/hosts/data.txt": "data",
  "out/404.html": "lost",
  "out/_next/static/app.js": "app",
  "secret.html": "secret",
};
for (const [name, text] of Object.entries(pages)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const server = await startTestServer({ dashboardDir: join(folder, "out"), heartbeatMs: 20_000 });
const { home } = server.options;
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const connection = () => JSON.parse(readFileSync(join(home, "connection.json"), "utf8"));
const call = (path, input, { url, token } = connection()) =>
  rawRequest(`${url}/trpc/${path}`, {
    method: "POST",
    headers: { ...bearer(token), "content-type": "application/json" },
    body: JSON.stringify(input),
  });

test("it listens on loopback, and only its owner can read its tokens or reach its socket", async () => {
  expect(connection()).toEqual({ url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/), token: server.token });
  for (const name of ["connection.json", "tokens.json", "api.sock"])
    expect(statSync(join(home, name)).mode & 0o777).toBe(0o600);

  const overSocket = (headers) =>
    rawRequest("http://any/trpc/tokens.whoami", { socketPath: join(home, "api.sock"), headers });
  expect([(await overSocket(bearer(server.token))).status, (await overSocket({})).status]).toEqual([200, 401]);
  for (const method of ["GET", "HEAD"])
    expect((await rawRequest(`${server.url}/healthz`, { method })).status).toBe(200);
});

test("a socket is told the server's heartbeat", async () => {
  const { headers } = await rawRequest(`${server.url}/trpc`, { headers: { ...UPGRADE, ...bearer(server.token) } });
  expect(headers[HEARTBEAT_HEADER]).toBe("20000");
});

test("a sign-in link names the server as its reader reached it", async () => {
  const headers = { ...bearer(server.token), "content-type": "application/json", host: "localhost:9000" };
  const { body } = await rawRequest(`${server.url}/trpc/system.signInLink`, { method: "POST", headers });
  expect(JSON.parse(body).result.data.url).toMatch(/^http:\/\/localhost:9000\/sign-in/);
});

test("a page may run its own inline scripts and no others", async () => {
  const policy = (await rawRequest(server.url)).headers["content-security-policy"];
  expect(/script-src[^;]*/.exec(policy)[0]).toBe(`script-src 'self' 'sha256-${hash("sha256", "start()", "base64")}'`);
  expect(policy).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
});

test.each([
  ["/hosts", 200, "hosts"],
  ["/hosts/data.txt", 200, "data"],
  ["/_next/static/app.js", 200, "app"],
  ["/nowhere", 404, "lost"],
  ["/../secret", 404, "lost"],
  ["/..%2fsecret.html", 404, "lost"],
  ["/%00", 404, "lost"],
  ["/%zz", 404, "lost"],
])("the dashboard answers %s with %i", async (path, status, body) => {
  expect(await rawRequest(server.url, { path })).toMatchObject({ status, body });
});

test("a bad call gets its cause in words, and no stack", async () => {
  const { error } = JSON.parse((await call("tokens.create", { role: "webhook" })).body);
  expect(error).toMatchObject({ message: expect.stringMatching(/^scope: /), data: { code: "BAD_REQUEST" } });
  expect(error.data.stack).toBeUndefined();
  expect((await call("tokens.create", { name: "x".repeat(9 * 2 ** 20) })).status).toBe(413);
});

test("a failed query is logged without its parameters", async () => {
  const lines = [];
  const err = await server.plane.db.execute(sql`select 1 / 0, ${"a private payload"}::text`).catch((error) => error);
  createLog("info", { write: (line) => lines.push(line) }).error({ err }, "failed");
  expect(JSON.parse(lines[0])).toMatchObject({ level: "error", err: { message: "division by zero" } });
  expect(lines[0]).not.toContain("private");
});

test("it won't take tokens in clear text from beyond loopback unless asked to", () => {
  expect(() => planNetwork({ port: 0, listen: "0.0.0.0" })).toThrow(/clear text/);
  expect(() => planNetwork({ port: 0, publicUrl: "http://torpor.example" })).toThrow(/clear text/);
  expect(planNetwork({ port: 0, listen: "0.0.0.0", allowInsecure: true })).toMatchObject({ listen: "0.0.0.0" });
});

test("revoking the home's own token rotates it", async () => {
  const { tokenId } = JSON.parse((await call("tokens.whoami")).body).result.data;
  await call("tokens.revoke", { id: tokenId });
  await expect.poll(() => connection().token, { timeout: 30_000 }).not.toBe(server.token);
  expect((await call("tokens.whoami")).status).toBe(200);
});

test("a stop tells clients why, and the tokens outlive it", async () => {
  const { token } = connection();
  const host = await server.localHost();
  const ws = new WebSocket(`${server.url}/trpc`, { headers: bearer(token) });
  await once(ws, "open");
  const closed = once(ws, "close");

  expect((await call("system.stop")).status).toBe(200);
  await server.stopped;
  expect(String((await closed)[1])).toBe("the server is stopping");
  expect(existsSync(join(home, "connection.json"))).toBe(false);

  const again = await startServer(server.options);
  onTestFinished(again.close);
  expect([again.token, await again.localHost()]).toEqual([token, host]);
});
