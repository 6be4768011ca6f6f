import { minutes } from "../time.ts";

/** Lets each sender through so many times in any minute. */
export class SenderLimit {
  readonly #accepted = new Map<number, number[]>();
  readonly #perMinute: number;

  /** 0 is no limit. */
  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  admits(sender: number, at: number): boolean {
    const recent = (this.#accepted.get(sender) ?? []).filter((time) => Math.abs(at - time) < minutes(1));
    if (this.#perMinute > 0 && recent.length >= this.#perMinute) return false;
    this.#accepted.set(sender, [...recent, at]);
    return true;
  }
}
