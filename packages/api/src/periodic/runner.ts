import { setMaxListeners } from "node:events";
import { seconds } from "@torpor/core/time";
import { Alarm } from "../bus/alarm.ts";

export interface Job {
  /** Runs it again soon, if this server leads. */
  nudge(): void;
  /** Resolves once the work in progress has ended. */
  stop(): Promise<void>;
}

/** Gets a signal that aborts when it should stop. It may return how soon to run again, if sooner than usual. */
export type Work = (signal: AbortSignal) => Promise<unknown>;

const RETRY_MS = seconds(5);

/**
 * Runs the work that only one of the servers on a database should do. The one that holds the advisory
 * lock leads. For a moment after a failure two may believe so, so work must be safe to repeat.
 */
export class Periodic {
  #term: AbortController | null = null;
  readonly #alarms = new Set<Alarm>();
  readonly #onError: (job: string, error: unknown) => void;

  constructor(onError: (job: string, error: unknown) => void) {
    this.#onError = onError;
  }

  setLeading(leading: boolean): void {
    if (leading === (this.#term !== null)) return;
    this.#term?.abort();
    this.#term = leading ? new AbortController() : null;
    if (this.#term) setMaxListeners(0, this.#term.signal);
    for (const alarm of this.#alarms) alarm.ring();
  }

  /**
   * Runs `work` on becoming the leader and then `everyMs` after each run ends, never two at once. Work that
   * lasts, such as a long poll, simply goes on until its signal aborts.
   */
  every(name: string, everyMs: number, work: Work): Job {
    const alarm = new Alarm();
    const stopping = new AbortController();
    this.#alarms.add(alarm);
    const loop = (async () => {
      while (!stopping.signal.aborted) {
        const soonMs = this.#term ? await this.#run(name, work, [this.#term.signal, stopping.signal]) : Infinity;
        await alarm.sleep(Math.min(soonMs, everyMs), stopping.signal);
      }
    })();
    return {
      nudge: alarm.ring,
      stop: () => {
        stopping.abort();
        this.#alarms.delete(alarm);
        return loop;
      },
    };
  }

  async #run(name: string, work: Work, signals: AbortSignal[]): Promise<number> {
    // On Node 20, AbortSignal.any leaves a trace on its sources for as long as they live.
    const run = new AbortController();
    const abort = (): void => run.abort();
    for (const signal of signals) signal.addEventListener("abort", abort);
    try {
      const soonMs = await work(run.signal);
      return typeof soonMs === "number" ? soonMs : Infinity;
    } catch (error) {
      if (!run.signal.aborted) this.#onError(name, error);
      return RETRY_MS;
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", abort);
    }
  }
}
