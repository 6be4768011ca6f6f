import type { Plane } from "../plane.ts";
import { configured, settingsOf } from "../sources/config.ts";

/** Restarts the bot with each new configuration, one restart at a time. Returns the way to stop it. */
export function superviseTelegram(plane: Plane): () => Promise<void> {
  let stopBot: (() => Promise<void>) | null = null;
  let restarts = Promise.resolve();

  function restart(wanted: boolean): Promise<void> {
    restarts = restarts
      .then(async () => {
        await stopBot?.();
        const { telegram } = settingsOf(plane).config;
        stopBot = wanted && telegram ? (await import("./start.ts")).startTelegram(plane, telegram) : null;
      })
      .catch((error) => plane.log.error({ err: error }, "Telegram could not be started"));
    return restarts;
  }

  const unsubscribe = plane.bus.subscribe(configured, () => restart(true));
  return () => {
    unsubscribe();
    return restart(false);
  };
}
