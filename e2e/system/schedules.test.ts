import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHttpClient } from "@torpor/client/http";
import { expect, test } from "vitest";
import { until } from "../rig/until.ts";
import { ownRig } from "../rig/vitest.ts";

test("with two servers each occurrence runs once, and goes on when the one that led is killed", async () => {
  const rig = await ownRig({ database: "postgres" });
  const leader = await rig.server();
  const second = await rig.server({ home: rig.folder("second") });
  await rig.agentd("host", { url: second.url });
  const api = createHttpClient(JSON.parse(readFileSync(join(second.home, "connection.json"), "utf8")));
  const schedules = [{ id: "tick", type: "expression", expression: "* * * * * *" }];
  const folder = await rig.apply("ticker", { script: "echo ran >>runs", manifest: { schedules } });
  const succeeded = () => api.events.list.query({ type: "schedule.succeeded" });

  await until("two runs", async () => (await succeeded()).length >= 2);
  await leader.kill("SIGKILL");
  const before = (await succeeded()).length;
  await until("two more", async () => (await succeeded()).length >= before + 2);

  await api.agents.declare.mutate({
    path: join(folder, "agent.toml"),
    source: readFileSync(join(folder, "agent.toml"), "utf8").replace("[agent]", "[agent]\nmonitor = false"),
    timezone: "UTC",
  });
  await until("the last run", async () => (await api.schedules.list.query({}))[0]?.running === null);
  const occurrences = (await succeeded()).map(({ data }) => data.dueAt);
  expect(new Set(occurrences).size).toBe(occurrences.length);
  expect(await api.messages.list.query({ address: "ticker" })).toHaveLength(occurrences.length);
  expect(readFileSync(join(folder, "runs"), "utf8")).toBe("ran\n".repeat(occurrences.length));
});
