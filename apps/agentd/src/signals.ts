import { setImmediate } from "node:timers/promises";
import type { Client } from "@torpor/client/router";
import { MiB } from "@torpor/core/limits";
import type { Signal } from "@torpor/core/link/frames";

/** Live text past this much is dropped while the link is slow. */
const MAX_WAITING_CHARS = 4 * MiB;

/** Sends one connection's signals in order, all that are waiting in each call. */
export class Signals {
  #waiting: Signal[] = [];
  #chars = 0;
  #sending = false;

  constructor(private readonly client: Client) {}

  send(signal: Signal): void {
    const last = this.#waiting.at(-1);
    if ("text" in signal) {
      if (this.#chars > MAX_WAITING_CHARS) return;
      this.#chars += signal.text.length;
    }
    if (signal.type === "sample") this.#waiting = this.#waiting.filter(({ type }) => type !== "sample");
    if (signal.type === "progress" && last?.type === "progress" && isSameTurn(last, signal)) last.text += signal.text;
    else this.#waiting.push({ ...signal });
    if (!this.#sending) this.#flush();
  }

  async #flush(): Promise<void> {
    this.#sending = true;
    await setImmediate();
    while (this.#waiting.length > 0) {
      this.#chars = 0;
      // A signal is never sent twice, and a dead link is noticed by its subscription.
      await this.client.link.signal.mutate(this.#waiting.splice(0)).catch(() => {});
    }
    this.#sending = false;
  }
}

type Progress = Extract<Signal, { type: "progress" }>;

function isSameTurn(one: Progress, other: Progress): boolean {
  return one.address === other.address && one.messageId === other.messageId;
}
