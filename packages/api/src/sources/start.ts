import { hours, seconds } from "@torpor/core/time";
import { type Topic, topic } from "../bus/bus.ts";
import { changed } from "../bus/topics.ts";
import { startCourier } from "../deliveries/courier.ts";
import { pruneDeliveries } from "../deliveries/prune.ts";
import { announceable } from "../events/claim.ts";
import { followerOf } from "../messages/follow.ts";
import { announce } from "../notifiers/announce.ts";
import { notifierCourier } from "../notifiers/send.ts";
import type { Plane } from "../plane.ts";
import { tendSchedules } from "../schedules/tend.ts";
import { superviseTelegram } from "../telegram/supervise.ts";
import { loadConfig, reloaded } from "./config.ts";
import { runOn } from "./run-on.ts";

/** A timer stands still while the machine sleeps, and ignores a change of the clock. This bounds both. */
const RECHECK_MS = seconds(15);
const redeclared: Topic<null> = topic("schedules-redeclared");

/** Starts schedules, notifiers and Telegram. A bad `config.toml` is reported, and keeps no agent from running. */
export async function startSources(plane: Plane): Promise<() => Promise<void>> {
  const { bus, log } = plane;
  async function readConfig(): Promise<void> {
    const { error, config } = await loadConfig(plane);
    if (error) log.error(`${error}\nCorrect it, then: torpor reload`);
    else for (const warning of config.warnings) log.warn(warning);
  }

  const stopTelegram = superviseTelegram(plane);
  await readConfig();
  const stops = [
    bus.subscribe(reloaded, readConfig),
    bus.subscribe(changed, ({ lists = [] }) => {
      if (lists.includes("agents") || lists.includes("schedules")) bus.publishHere(redeclared, null);
    }),
    runOn(plane, [redeclared, followerOf("schedule")], "schedules", RECHECK_MS, () => tendSchedules(plane)),
    runOn(plane, [announceable], "announce", RECHECK_MS, async () => ((await announce(plane)) ? 0 : undefined)),
    runOn(plane, [], "prune-deliveries", hours(1), () => pruneDeliveries(plane)),
    startCourier(plane, notifierCourier(plane)),
    stopTelegram,
  ];
  return async () => {
    await Promise.all(stops.map((stop) => stop()));
  };
}
