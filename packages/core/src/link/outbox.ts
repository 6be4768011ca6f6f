import type { Fact } from "../lifecycle/facts.ts";
import type { Entry } from "./frames.ts";

/** How many facts one report carries, unless a single entry has more. */
const BATCH_FACTS: number = 2000;
/** Roughly how much text one report carries, unless a single entry has more. */
const BATCH_TEXT: number = 4_000_000;

/** The host's end of the uplink: facts wait here, numbered, until the database has them. */
export class Outbox {
  #acked: number;
  #entries: Entry[];

  /** `entries` are those after `acked`, in order. */
  constructor(acked: number = 0, entries: Entry[] = []) {
    this.#acked = acked;
    this.#entries = entries.filter(({ seq }) => seq > acked);
  }

  get acked(): number {
    return this.#acked;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** The number of the newest entry, whether or not it is still here. */
  get last(): number {
    return this.#acked + this.#entries.length;
  }

  /** Journal the entry together with the state that gave rise to it. */
  add(facts: Fact[]): Entry {
    const entry = { seq: this.last + 1, facts };
    this.#entries.push(entry);
    return entry;
  }

  /** The next report. An entry goes up only once it is `synced`, or a power cut could give its number to another. */
  batch(synced: number = Number.POSITIVE_INFINITY): Entry[] {
    const batch: Entry[] = [];
    let facts = 0;
    let text = 0;
    for (const entry of this.#entries) {
      facts += entry.facts.length;
      for (const fact of entry.facts) if (fact.type === "message") text += fact.output?.length ?? 0;
      if (entry.seq > synced || (batch.length > 0 && (facts > BATCH_FACTS || text > BATCH_TEXT))) break;
      batch.push(entry);
    }
    return batch;
  }

  /** Drops what the database holds, and returns it. A late or repeated ack changes nothing. */
  ack(seq: number): Entry[] {
    const confirmed = this.#entries.splice(0, Math.max(0, seq - this.#acked));
    this.#acked += confirmed.length;
    return confirmed;
  }
}
