import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { MAX_HOPS } from "@torpor/core/gateway/admit";
import { afterAll, expect, test } from "vitest";
import { BIN } from "../rig/launch.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();
const clients: Client[] = [];
afterAll(() => Promise.all(clients.map((client) => client.close())));

async function connect(env: Record<string, string>) {
  const client = new Client({ name: "test", version: "1" });
  clients.push(client);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp"], env: { HOME: rig.dir, ...env } }),
  );
  async function call(name: string, input: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const [{ text }] = content as [{ text: string }];
    return isError ? { refused: text } : JSON.parse(text);
  }
  return { client, call };
}

test("a real MCP client lists, wakes, messages and leases an agent", async () => {
  const agent = await rig.scripted("helper", { manifest: { agent: { description: "Helps" } } });
  const { client, call } = await connect({ TORPOR_HOME: rig.home });
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    "lease",
    "list",
    "send",
    "status",
    "wake",
  ]);
  expect(await call("list", {})).toMatchObject({
    agents: [{ name: "helper", description: "Helps" }],
    instances: [{ state: "cold" }],
  });

  expect(await call("wake", { address: "helper" })).toMatchObject({ state: "active", generation: 1 });
  expect(await call("send", { address: "helper", text: "hi" })).toMatchObject({ status: "answered", output: "hi" });
  expect(agent.frames("request")[0]?.trigger?.source).toBe("mcp");

  const lease = await call("lease", { address: "helper", for_seconds: 600 });
  expect(await call("status", { address: "helper" })).toMatchObject({ blockers: [{ kind: "lease" }] });
  await call("lease", { release: lease.id });
  await rig.until("helper", ({ blockers }) => blockers.length === 0);

  const slow = await call("send", { address: "helper", payload: { hold: "slow" }, timeout_seconds: 0.05 });
  expect(slow.output).toBeNull();
  agent.release("slow");
  await until("its answer", async () => (await call("status", { message_id: slow.id })).status === "answered");

  expect((await call("send", { address: "helper", payload: { fail: "no luck" } })).refused).toContain("no luck");
  expect((await call("wake", { address: "nobody" })).refused).toContain("no agent named");
});

test("an agent delegates over MCP, goes cold, and is woken by the result", async () => {
  const reviewer = await rig.scripted("reviewer");
  await rig.scripted("outsider");
  const lead = await rig.scripted("lead", { manifest: { agent: { delegates: ["reviewer"] } } });
  const { output } = await rig.send("lead", { shell: "env | grep ^TORPOR_" });
  const { call } = await connect(
    Object.fromEntries(
      String(output)
        .trim()
        .split("\n")
        .map((line) => line.split(/=(.*)/)),
    ),
  );

  expect((await call("send", { address: "outsider", text: "psst" })).refused).toContain("may not message");
  expect((await call("list", {})).agents.map(({ name }: { name: string }) => name)).toEqual(["lead", "reviewer"]);
  expect(await call("status", {})).toMatchObject({ address: "lead" });
  const assignment = await call("send", { address: "reviewer", text: "looks good", payload: { hold: "review" } });

  await rig.api.instances.suspend.mutate({ address: "lead" });
  expect((await call("list", {})).refused).toContain("run that has ended");
  reviewer.release("review");
  const result = await until("the result", () => lead.frames("request")[1]?.trigger);
  expect(result).toMatchObject({
    actor: "reviewer",
    payload: { text: expect.stringContaining("looks good"), delegation: { message: assignment.id } },
  });
  expect((await rig.show("lead")).generation).toBe(2);
});

test("agents that hand every message and result back to each other come to a stop", async () => {
  const script = `#!${process.execPath}
const { TORPOR_URL, TORPOR_TOKEN, PEER } = process.env;
require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  if (JSON.parse(line).kind === "hello") return console.log('{"kind":"ready","ok":true}');
  const headers = { authorization: "Bearer " + TORPOR_TOKEN, "content-type": "application/json" };
  const response = await fetch(new URL("/api/messages/" + PEER, TORPOR_URL), { method: "POST", headers, body: "{}" });
  console.log(JSON.stringify({ output: (await response.json()).error ?? "passed on" }));
});`;
  for (const [name, peer] of [
    ["ping", "pong"],
    ["pong", "ping"],
  ] as const) {
    await rig.apply(name, {
      script,
      manifest: {
        agent: { delegates: [peer] },
        env: { extra: { PEER: peer } },
        lifecycle: { residency: "on-demand" },
        gateway: { per_minute: 0 },
      },
    });
  }
  await rig.post("ping");
  const all = async () =>
    (
      await Promise.all(["ping", "pong"].map((address) => rig.api.messages.list.query({ address, limit: 1000 })))
    ).flat();
  await until("the end", async () => {
    const messages = await all();
    const count = (source: string) => messages.filter((message) => message.source === source).length;
    return messages.every(({ endedAt }) => endedAt) && count("agent") > 0 && count("agent") === count("delegation");
  });
  expect((await all()).map(({ output }) => output).join()).toContain(`delegated ${MAX_HOPS} times`);
});
