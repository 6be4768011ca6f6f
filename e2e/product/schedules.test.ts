import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createHttpClient } from "@torpor/client/http";
import type { Notice } from "@torpor/core/notify/request";
import { afterAll, expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";
import { type Received, type Reply, startReceiver } from "./mocks/receiver.ts";

const received: Received[] = [];
const behaviours = new Map<string, () => Reply | Promise<Reply>>();
const service = await startReceiver((request) => {
  received.push(request);
  return behaviours.get(request.url.pathname)?.() ?? {};
});
afterAll(() => service.close());

const at = (path: string) => received.filter(({ url }) => url.pathname === path);
const notices = (path: string): Notice[] => at(path).map(({ body }) => JSON.parse(body));
const webhook = (path: string, more = {}) => ({ driver: "webhook", url: service.url + path, ...more });
const everySecond = { id: "tick", type: "interval", interval_minutes: 1 / 60 };
const schedule = async (agent: string) => (await rig.api.schedules.list.query({ agent }))[0];

const rig = await sharedRig({ env: { AGENTS_HOOK: `${service.url}/hush-agent` } });
writeFileSync(join(rig.home, "secrets.env"), `FLEET_HOOK=${service.url}/hush-fleet`);
writeFileSync(
  join(rig.home, "config.toml"),
  `[[notifiers]]\ndriver = "slack"\nwebhook_url = "\${FLEET_HOOK}"\nevents = ["approval"]`,
);

test.concurrent("a schedule runs a one-shot with its arguments and no trigger, and shows its last and next run", async () => {
  const script = 'echo "$AGENT_SCHEDULE_ID $* [$AGENT_TRIGGER_SOURCE]"';
  const cron = {
    id: "soon",
    type: "expression",
    expression: "* * * * * *",
    timezone: "Asia/Kathmandu",
    args: ["--period", "day"],
  };
  await rig.apply("report", { script, manifest: { schedules: [cron] } });
  const last = await until("a run", async () => (await schedule("report"))?.last);
  expect((await rig.api.messages.get.query({ id: String(last.messageId) })).output?.trim()).toBe(
    "soon --period day []",
  );
  expect(Date.parse(String((await schedule("report"))?.nextAt))).toBeGreaterThan(Date.parse(last.dueAt));

  await rig.apply("report", { script });
  expect(await schedule("report")).toBeUndefined();
});

test.concurrent("a failing schedule is retried, gives up and recovers, and its notifier hears each", async () => {
  const script = 'echo x >>tries; [ "$(wc -l <tries)" -gt 2 ] || { echo "no data"; exit 1; }';
  const manifest = {
    schedules: [everySecond],
    defaults: { max_retries: 2, retry_backoff_minutes: [0] },
    notifiers: [webhook("/flaky")],
  };
  await rig.apply("flaky", { script, manifest });
  await until("three notices", () => notices("/flaky").length >= 3);
  await rig.api.agents.pause.mutate({ name: "flaky" });
  expect(notices("/flaky").map(({ event }) => event)).toEqual(["attempt_failed", "given_up", "recovered"]);
  expect(notices("/flaky")[1]).toMatchObject({
    agent: "flaky",
    critical: true,
    text: expect.stringContaining("no data"),
  });
});

test.concurrent("a notifier that hangs or fails holds up nothing, and is tried again", async () => {
  behaviours.set("/hangs", () => new Promise(() => {}));
  behaviours.set("/shaky", () => (at("/shaky").length === 1 ? { status: 503 } : {}));
  await rig.scripted("crasher", {
    manifest: { notifiers: [webhook("/hangs"), webhook("/shaky", { headers: { "X-Key": "k" } })] },
  });
  await rig.send("crasher", { exit: 1 });
  expect((await rig.send("crasher", "alive")).output).toBe("alive");

  await until("the retry", () => at("/shaky").length >= 2);
  expect(notices("/shaky")[1]).toEqual(notices("/shaky")[0]);
  expect(notices("/shaky")[0]).toMatchObject({ event: "recycled", address: "crasher" });
  expect(at("/shaky")[1]?.headers["x-key"]).toBe("k");
  behaviours.delete("/hangs");
});

test.concurrent("the fleet's notifier hears of an approval", async () => {
  await rig.scripted("asker");
  await rig.post("asker", { ask: { title: "Drop the table?" } });
  const { body } = await until("the approval", () => at("/hush-fleet")[0]);
  expect(JSON.parse(body).text).toBe("asker asks: Drop the table?");
});

test("a notifier's secrets reach no agent, viewer, host or log, even when it is refused", async () => {
  behaviours.set("/hush-agent", () => ({ status: 403 }));
  await rig.apply("bystander", { script: "env" });
  const notifiers = [webhook("/hush-literal"), { driver: "webhook", url: `\${AGENTS_HOOK}` }];
  await rig.scripted("secretive", { manifest: { notifiers } });

  // It has a home of its own, and the server's environment.
  await rig.agentd("second");
  await rig.apply("remote", { script: "env", manifest: { placement: { host: "second" } } });

  const outputs = [
    (await rig.send("remote")).output,
    (await rig.send("bystander")).output,
    (await rig.send("secretive", { shell: "env" })).output,
  ];
  await rig.send("secretive", { exit: 1 });
  const [failure] = await until("the refusal", async () => {
    const events = await rig.api.events.list.query({ type: "notifier.failed" });
    return events.length > 0 && events;
  });
  expect(failure?.summary).toContain("403");

  const { token } = await rig.api.tokens.create.mutate({ role: "viewer" });
  const viewer = createHttpClient({ url: rig.url, token });
  const seen = [outputs, await viewer.agents.list.query(), await viewer.events.list.query({ limit: 1000 }), rig.logs()];
  expect(outputs.join()).toContain("AGENT_NAME");
  expect(JSON.stringify(seen)).not.toContain("hush");
  expect(JSON.stringify((await rig.api.agents.get.query({ name: "secretive" })).spec)).not.toContain("hush");
});
