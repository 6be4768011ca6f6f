import type { Effect } from "@torpor/core/lifecycle/effects";
import { flushRun } from "./flush.ts";
import { forgetInstance, noteScratch } from "./forget.ts";
import type { Host } from "./host.ts";
import { reapInstance } from "./leftovers.ts";
import { recordRun, startRun } from "./start.ts";
import { stopRun } from "./stop.ts";

/**
 * Sets an effect up to run once the journal holds the state that asked for it. What can't be taken back, which is
 * a delivery or a kill, waits for a sync too. `mayStart` resolves once there are no orphans.
 */
export function arrange(host: Host, address: string, effect: Effect, mayStart: Promise<unknown>): void {
  const { journal, holdings, foresight } = host;
  switch (effect.type) {
    case "start": {
      const run = recordRun(host, address, effect.generation, effect.launch);
      noteScratch(host, address, effect.launch);
      const start = (): void => {
        run.work = run.work.then(() => mayStart).then(() => startRun(host, run, effect.launch));
      };
      const { mail, spec } = effect.launch;
      if (mail) foresight.gateFor(address, mail.id)(start);
      else if (spec.workspace || spec.scratch || spec.sidecars.length > 0) journal.whenWritten(start);
      // With no folder to make and no sidecar to start, it does nothing that lasts before its own commit.
      else start();
      break;
    }
    case "tell":
      // The driver is pure, so its new state joins this very batch. Its lines wait for the journal by themselves.
      holdings.run(address, effect.generation)?.tell(effect.command);
      break;
    case "flush": {
      const run = holdings.run(address, effect.generation);
      if (run) journal.whenWritten(() => host.chore(flushRun(host, run, effect)));
      break;
    }
    case "stop": {
      const run = holdings.run(address, effect.generation);
      if (run) journal.synced(() => host.chore(stopRun(host, run, effect)));
      break;
    }
    case "reap":
      journal.synced(() => host.chore(reapInstance(host, address, effect)));
      break;
    case "detachAll":
      // Each stream ends itself when it finds its attachment gone.
      break;
    case "forget":
      journal.whenWritten(() => host.chore(forgetInstance(host, address)));
      break;
  }
}
