import { Engine, type EngineOptions } from "@torpor/host/engine/engine";
import { openJournal } from "@torpor/host/engine/store";
import { Uplink } from "./uplink.ts";

/** The engine of a home, with its facts going to the home's outbox. The caller holds the home's lock. */
export async function openHost(options: Omit<EngineOptions, "onFacts">): Promise<{ engine: Engine; uplink: Uplink }> {
  const journal = openJournal(options.home, options.warn);
  const uplink = new Uplink(journal);
  return { engine: await Engine.open(journal, { ...options, onFacts: uplink.record.bind(uplink) }), uplink };
}
