import { heldLinks } from "../link/held.ts";
import type { Plane } from "../plane.ts";
import type { Draft } from "./draft.ts";
import { isCapped, isMetered, type Standing } from "./read-load.ts";
import type { Admitted } from "./store.ts";

const MOST_SENDERS = 1000;

/** For as long as an agent's `sends` stays at this, no sender has more messages in the window than these. */
interface Meter {
  revision: number;
  sends: number;
  recent: Map<string, number>;
}

/**
 * Standings from what this server has in memory, which spare most sends a read. They are only a guess: the statement
 * that stores a batch checks all of it against the tables, and nothing is refused on a guess.
 */
export class Presumptions {
  readonly #meters = new Map<string, Meter>();

  constructor(private readonly plane: Plane) {}

  /** `null` unless there is one for every draft. */
  standings(drafts: Draft[]): Standing[] | null {
    const standings = drafts.map((draft) => this.#standing(draft));
    return standings.every((standing) => standing !== null) ? standings : null;
  }

  noteStored(batch: Admitted[]): void {
    const counted = new Set<string>();
    for (const { draft, standing } of batch) {
      if (!isMetered(draft)) continue;
      const { agent, actor, revision } = draft;
      const before = this.#meterOf(draft);
      const holds = counted.has(agent) || (before?.sends === standing.sends && before.recent.size < MOST_SENDERS);
      const recent = before && holds ? before.recent : new Map<string, number>();
      const sender = `${agent}/${actor}`;
      recent.set(actor, (counted.has(sender) ? (recent.get(actor) ?? 0) : standing.recent) + 1);
      this.#meters.set(agent, { revision, sends: standing.sends + 1, recent });
      counted.add(agent).add(sender);
    }
  }

  #meterOf({ agent, revision }: Draft): Meter | undefined {
    const meter = this.#meters.get(agent);
    return meter?.revision === revision ? meter : undefined;
  }

  #standing(draft: Draft): Standing | null {
    const meter = this.#meterOf(draft);
    const recent = isMetered(draft) ? meter?.recent.get(draft.actor) : 0;
    if (draft.keyed || isCapped(draft) || recent === undefined) return null;
    for (const { host, id, feed } of heldLinks(this.plane.bus).connections.values()) {
      const seen = feed.recall(draft.address);
      if (!seen) continue;
      return {
        presumed: true,
        revision: draft.revision,
        sends: meter?.sends ?? 0,
        recent,
        firstRecentAt: null,
        host,
        connection: id,
        epoch: seen.epoch,
        seq: seen.seq,
        cold: seen.cold,
        closed: false,
        known: false,
        queued: 0,
        open: false,
        conversations: 0,
      };
    }
    return null;
  }
}
