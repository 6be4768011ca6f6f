import type { Instance } from "@torpor/core/lifecycle/instance";
import type { Gate, Journal } from "../journal/journal.ts";

/** A delivery that takes longer than this pays for its own sync, so a power cut puts few messages in doubt. */
const LAPSE_MS = 100;

interface Note {
  id: string;
  bootId: string;
}

interface Foreseen {
  id: string;
  epoch: number;
  lapse: NodeJS.Timeout;
  /** Who waits for the note's sync, or `null` once that is over. */
  waiting: (() => void)[] | null;
}

/**
 * Before an agent gets a message, the disk must say that it may have, or a power cut would have it sent again. A
 * note of the message's id says that, and can be synced while the control plane is still committing the message.
 */
export class Foresight {
  readonly #foreseen = new Map<string, Foreseen>();

  constructor(
    private readonly journal: Journal,
    private readonly bootId: string,
    private readonly commitSoon: () => void,
  ) {}

  /** Clears the last agentd's notes, and returns those that a reboot may have kept from being followed up. */
  takeDoubts(): { address: string; id: string }[] {
    const notes = this.journal.under("foreseen/") as [string, Note][];
    for (const [address] of notes) this.journal.delete(keyOf(address));
    return notes.flatMap(([address, { id, bootId }]) => (bootId === this.bootId ? [] : [{ address, id }]));
  }

  foresee({ address, epoch, queue, state }: Instance, id: string): void {
    if (queue.length > 0 || this.#foreseen.has(address)) return;
    const lapse = setTimeout(() => this.#callOff(address), LAPSE_MS).unref();
    const foreseen: Foreseen = { id, epoch, lapse, waiting: [] };
    this.#foreseen.set(address, foreseen);
    this.journal.set(keyOf(address), { id, bootId: this.bootId } satisfies Note);
    const onSynced = (): void => {
      const { waiting } = foreseen;
      foreseen.waiting = null;
      for (const open of waiting ?? []) open();
    };
    // A start makes a commit of its own, in good time.
    if (state === "cold") this.journal.whenDurable(onSynced);
    else this.journal.synced(onSynced);
    this.commitSoon();
  }

  /** A note holds for one placement. */
  review(address: string, instance: Instance | null): void {
    const foreseen = this.#foreseen.get(address);
    if (foreseen && foreseen.epoch !== instance?.epoch) this.#callOff(address);
  }

  /** What a delivery must wait for. Ask in the batch that records the delivery, which then takes the note's place. */
  gateFor(address: string, id: string): Gate {
    const foreseen = this.#foreseen.get(address);
    if (foreseen?.id !== id) return this.journal.synced;
    this.#drop(address);
    return (open) => this.journal.whenWritten(() => (foreseen.waiting ? foreseen.waiting.push(open) : open()));
  }

  #callOff(address: string): void {
    this.#drop(address);
    this.journal.whenDurable(() => {});
    this.commitSoon();
  }

  #drop(address: string): void {
    clearTimeout(this.#foreseen.get(address)?.lapse);
    this.#foreseen.delete(address);
    this.journal.delete(keyOf(address));
  }
}

const keyOf = (address: string): string => `foreseen/${address}`;
