import { once } from "node:events";
import { instances } from "@torpor/db/schema/instances";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { addHost } from "../hosts/add.ts";
import { routes } from "../http/routes.ts";
import { appRouter } from "../router.ts";
import { person } from "../testing/plane.ts";
import { bearer, rawRequest } from "../testing/raw-request.ts";
import { startTestServer } from "../testing/server.ts";
import { createToken } from "../tokens/create.ts";
import { hashSecret } from "./secret.ts";

const ADMIN = ["admin"];
const OPERATOR = ["operator", ...ADMIN];
const VIEWER = ["viewer", ...OPERATOR];
const ANY_TOKEN = [...VIEWER, "host", "run", "webhook"];
const ANYONE = [...ANY_TOKEN, "nobody"];

/** Who gets past the door. Whatever is added to the API must be added here, by someone who has thought about it. */
const DOORS = [
  [ANYONE, "GET /healthz, GET /sign-in, GET /session, DELETE /session"],
  [ANY_TOKEN, "tokens.whoami"],
  [[...VIEWER, "run", "webhook"], "messages.get, messages.wait, GET /api/messages"],
  [[...OPERATOR, "run", "webhook"], "messages.send, POST /api/messages/"],
  [[...VIEWER, "run"], "agents.list, agents.get, instances.list, instances.get, leases.list"],
  [[...OPERATOR, "run"], "leases.take, leases.extend, leases.release"],
  [["host"], "link.connect, link.report, link.signal"],
  [
    VIEWER,
    `approvals.list, events.list, events.follow, fleet.summary, fleet.attention, fleet.history, fleet.sparklines,
    fleet.changes, hosts.list, hosts.scan, instances.tree, instances.screen, instances.logs, messages.list,
    proofs.list, proofs.get, proofs.warning, rollouts.list, rollouts.get, rollouts.preview,
    receipts.list, schedules.list, streams.progress, streams.logs, system.info, system.signInLink, POST /session, GET /metrics`,
  ],
  [
    OPERATOR,
    `agents.pause, agents.unpause, approvals.decide, instances.wake, instances.expect, instances.suspend,
    instances.restart, instances.interrupt, instances.close, instances.move, instances.adopt, instances.reap,
    proofs.start, proofs.cancel, messages.retry, messages.cancel, schedules.runNow, streams.hold, streams.terminal, streams.input`,
  ],
  [
    ADMIN,
    `agents.declare, agents.remove, hosts.add, hosts.drain, hosts.remove, tokens.create, tokens.list, tokens.revoke,
    rollouts.start, rollouts.pause, rollouts.resume, rollouts.advance, rollouts.abort, rollouts.drop,
    system.reload, system.doctor, system.stop, GET /api/backup, PUT /api/backup`,
  ],
];
const admitted = new Map(DOORS.flatMap(([who, doors]) => doors.split(/,\s+/).map((door) => [door, who])));

const server = await startTestServer();
afterAll(server.close);
const { plane, url } = server;

const mint = async (terms) => (await createToken(plane, person("admin"), terms)).token;
const tokens = {
  nobody: null,
  viewer: await mint({ role: "viewer" }),
  operator: await mint({ role: "operator" }),
  webhook: await mint({ role: "webhook", scope: "coder" }),
  host: (await addHost(plane, person("admin"), { name: "a" })).token,
  run: "run_secret",
  admin: server.token,
};
const moment = new Date();
await plane.db.insert(instances).values({
  address: "coder",
  agent: "coder",
  key: "default",
  epoch: 1,
  createdAt: moment,
  placedAt: moment,
  runTokenHash: hashSecret(tokens.run),
});

const { procedures } = appRouter._def;
const isRefusal = (status) => status === 401 || status === 403;

test("the table names every procedure and route, and nothing else", () => {
  const doors = [...Object.keys(procedures), ...routes.map(({ method, path }) => `${method} ${path}`)];
  expect([...admitted.keys()].sort()).toEqual(doors.sort());
});

test.each(Object.keys(tokens))("%s gets in where the table says, and nowhere else", async (kind) => {
  const headers = { "content-type": "application/json", ...(tokens[kind] && bearer(tokens[kind])) };
  const ws = tokens[kind] && new WebSocket(`${url}/trpc`, { headers });
  if (ws) await once(ws, "open");
  let id = 0;

  // The input fits nothing, so a caller that gets in is turned back for that, and changes nothing.
  const overHttp = async (method, path) =>
    (await rawRequest(`${url}${path}`, { method, headers, body: method.startsWith("P") ? "0" : undefined })).status;
  async function overSocket(method, path) {
    if (!ws) return 401;
    ws.send(JSON.stringify({ id: ++id, method, params: { path, input: 0 } }));
    return new Promise((resolve) => {
      ws.on("message", function hear(data) {
        const answer = JSON.parse(data);
        if (answer.id !== id) return;
        ws.off("message", hear);
        resolve(answer.error?.data.httpStatus ?? 200);
      });
    });
  }

  const wrong = [];
  for (const [door, who] of admitted) {
    // The test of stopping shows that an admin may.
    if (door === "system.stop" && kind === "admin") continue;
    const type = procedures[door]?._def.type;
    const statuses = type ? [await overSocket(type, door)] : [await overHttp(...door.split(" "))];
    if (type && type !== "subscription") statuses.push(await overHttp("POST", `/trpc/${door}`));
    if (statuses.some((status) => isRefusal(status) === who.includes(kind) || status >= 500))
      wrong.push([door, statuses]);
  }
  ws?.terminate();
  expect(wrong).toEqual([]);
});
