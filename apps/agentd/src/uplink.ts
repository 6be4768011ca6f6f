import type { Client } from "@torpor/client/router";
import type { Fact } from "@torpor/core/lifecycle/facts";
import type { Entry } from "@torpor/core/link/frames";
import { Outbox } from "@torpor/core/link/outbox";
import type { Journal } from "@torpor/host/journal/journal";

/** One connection's way up. */
export interface Reporter {
  client: Client;
  /** The connection is of no more use. */
  failed(error: unknown): void;
}

/** The outbox on the host's disk, and the reports that empty it. */
export class Uplink {
  readonly #outbox: Outbox;
  /** The last entry that would survive a power cut. */
  #synced: number;
  /** The last entry that a sync has been asked for. */
  #due: number;
  #reporter: Reporter | null = null;
  #sendingBy: Reporter | null = null;

  constructor(private readonly journal: Journal) {
    const entries = journal.under("outbox/").map(([, entry]) => entry as Entry);
    this.#outbox = new Outbox(
      (journal.get("acked") as number | undefined) ?? 0,
      entries.sort((a, b) => a.seq - b.seq),
    );
    this.#synced = this.#due = this.#outbox.last;
  }

  get acked(): number {
    return this.#outbox.acked;
  }

  /** Whether there is a connection, and facts that it has yet to carry. */
  get busy(): boolean {
    return this.#reporter !== null && this.#outbox.entries.length > 0;
  }

  /** Adds facts to the journal's next batch. If they are `due`, all so far go up once that is synced. */
  record(facts: Fact[], due: boolean): void {
    if (facts.length > 0) {
      const entry = this.#outbox.add(facts);
      this.journal.set(`outbox/${entry.seq}`, entry);
    }
    const { last } = this.#outbox;
    if (!due || last <= this.#due) return;
    this.#due = last;
    this.journal.synced(() => {
      this.#synced = last;
      this.#send();
    });
  }

  /** `acked` is what the database says that it holds. */
  connect(reporter: Reporter, acked: number): void {
    this.#reporter = reporter;
    this.#ack(acked);
    this.#send();
  }

  disconnect(): void {
    this.#reporter = null;
  }

  async #send(): Promise<void> {
    const reporter = this.#reporter;
    if (!reporter || this.#sendingBy === reporter) return;
    this.#sendingBy = reporter;
    try {
      for (let entries = this.#next(reporter); entries.length > 0; entries = this.#next(reporter)) {
        const before = this.acked;
        const { acked } = await reporter.client.link.report.mutate({ entries });
        // The database has gone back in time, which only a new hello can sort out.
        if (acked <= before) throw new Error("The control plane took none of a report.");
        this.#ack(acked);
      }
    } catch (error) {
      reporter.failed(error);
    } finally {
      if (this.#sendingBy === reporter) this.#sendingBy = null;
    }
  }

  #next(reporter: Reporter): Entry[] {
    return this.#reporter === reporter ? this.#outbox.batch(this.#synced) : [];
  }

  /** It goes out with the next commit. Losing it would only repeat a report. */
  #ack(acked: number): void {
    for (const { seq } of this.#outbox.ack(acked)) this.journal.delete(`outbox/${seq}`);
    this.journal.set("acked", this.#outbox.acked);
  }
}
