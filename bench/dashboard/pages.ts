import type { Page } from "@playwright/test";
import type { Rig } from "../../e2e/rig/rig.ts";
import { until } from "../../e2e/rig/until.ts";
import { type Load, timeLoads, type View } from "./loading.ts";

const INSTANCE = "/instance?address=agent/1";
const ROWS = "main tbody tr";

const VIEWS: View[] = [
  ["Fleet", "/", "tr[data-address] button"],
  ["Fleet, with its chart of 30 days", "/?range=30d", "main canvas"],
  ["Needs you", "/needs-you", "main article"],
  ["Leases", "/leases", ROWS],
  ["Hosts", "/hosts", "main dl"],
  ["Schedules", "/schedules", ROWS],
  ["Proofs", "/proofs", ROWS],
  ["New rollout, with its preview", "/rollouts?new=1&agent=agent", "[aria-label=Preview] li"],
  ["Activity", "/activity", ROWS],
  ["Activity of one agent", "/activity?agent=asker", ROWS],
  ["Activity, critical only", "/activity?only=critical", "main h1"],
  ["Activity, a search with no match", "/activity?q=nowhere", "main pre"],
  ["Tokens", "/tokens", ROWS],
  ["Instance: conversation", INSTANCE, "[aria-label=Messages] li"],
  ["Instance: terminal", `${INSTANCE}&tab=terminal`, "[role=tabpanel] pre"],
  ["Instance: timeline", `${INSTANCE}&tab=timeline`, ROWS],
  ["Instance: processes", `${INSTANCE}&tab=processes`, ROWS],
  ["Instance: receipts", `${INSTANCE}&tab=receipts`, ROWS],
  ["Instance: logs", "/instance?address=asker&tab=logs", "[aria-label=Log]"],
  ["Instance: manifest", `${INSTANCE}&tab=manifest`, "[role=tabpanel] dl"],
];

/** Gives every page of a populated rig something to show, and times its loading. */
export async function timePages(page: Page, rig: Rig, rounds: number): Promise<Map<string, Load>> {
  const { leases, proofs, rollouts } = rig.api;
  await rig.scripted("asker", { manifest: { schedules: [{ id: "daily", type: "interval", interval_minutes: 1440 }] } });
  await rig.send("asker", { stderr: "A line of its log", ask: { title: "May I?", cold_safe: true } });
  await leases.take.mutate({ address: "agent/1", forMs: 3_600_000 });
  const proof = await proofs.start.mutate({ agent: "agent", cycles: 2 });
  await until("the proof", async () => (await proofs.get.query({ id: proof.id })).status !== "running");

  const loads = new Map<string, Load>();
  const time = async (...views: View[]): Promise<void> => {
    for (const view of views) loads.set(view[0], await timeLoads(page, view, rounds));
  };
  await time(...VIEWS, ["A proof", `/proofs?id=${proof.id}`, "main canvas"]);
  // Only now, because a rollout that claims the agent would refuse the preview.
  const { id } = await rollouts.start.mutate({
    select: { agent: "agent" },
    set: ["lifecycle.idle_timeout_seconds=600"],
    stages: ["50%", "100%"],
    manual: true,
  });
  await time(["Rollouts", "/rollouts", ROWS], ["A rollout to half", `/rollouts?id=${id}`, "[aria-label=Cohort] li"]);
  return loads;
}
