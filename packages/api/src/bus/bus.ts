import { EventEmitter } from "node:events";

/** A name on the bus, and the type of what is published under it, which must be plain JSON. */
export interface Topic<Payload> {
  name: string;
  /** Never set: it carries the type. */
  payload?: Payload;
}

/** A name may hold an id, as in `topic(\`message:${id}\`)`. Topics cost nothing while nobody listens. */
export const topic = <Payload = null>(name: string): Topic<Payload> => ({ name });

/** Nudges may have been missed, as after a restart of Postgres. Whoever waits for one reads the tables again. */
export const missed: Topic<null> = topic("missed");

/**
 * Tells this server at once, and the others soon, that something was committed. It is only a nudge:
 * the tables are the truth, so publish after the commit, and let nothing but latency depend on it.
 */
export class Bus {
  /** Set while other servers share the database. */
  relay: ((name: string, payload: unknown) => void) | null = null;
  readonly #emitter = new EventEmitter().setMaxListeners(0);
  readonly #onError: (error: unknown) => void;

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  publish<Payload>(to: Topic<Payload>, payload: NoInfer<Payload>): void {
    this.publishHere(to, payload);
    this.relay?.(to.name, payload);
  }

  /** For this server alone. */
  publishHere<Payload>(to: Topic<Payload>, payload: NoInfer<Payload>): void {
    this.#emitter.emit(to.name, payload);
  }

  /** Returns the way to stop. A listener's failure is logged, and never reaches the publisher. */
  subscribe<Payload>(to: Topic<Payload>, listener: (payload: Payload) => unknown): () => void {
    const guarded = async (payload: Payload): Promise<void> => {
      try {
        await listener(payload);
      } catch (error) {
        this.#onError(error);
      }
    };
    this.#emitter.on(to.name, guarded);
    return () => this.#emitter.off(to.name, guarded);
  }
}
