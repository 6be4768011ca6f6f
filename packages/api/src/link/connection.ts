import { setTimeout as delay } from "node:timers/promises";
import { type Down, HEARTBEAT_MS, type Hello } from "@torpor/core/link/frames";
import { Alarm } from "../bus/alarm.ts";
import { missed } from "../bus/bus.ts";
import { refused } from "../errors.ts";
import { explainError } from "../explain-error.ts";
import type { Plane } from "../plane.ts";
import { type Committed, Feed } from "./feed.ts";
import type { Greeting } from "./greet.ts";
import { Presence } from "./presence.ts";
import { agentsChanged, inputTo, linkTo, replyFrom, type ToLink } from "./topics.ts";

const SILENCE_MS = 3 * HEARTBEAT_MS;
/** The net under lost nudges: every so many heartbeats, all of the host's instances are compared with the tables. */
const BEATS_PER_CHECK = 6;
const RETRY_MS = 500;

export const replaced = (host: string): Error => refused(`A newer connection of ${host} has replaced this one.`);

/** This server's end of one host's link. Nothing here waits for the host, so a slow one delays no other. */
export class Connection {
  readonly host: string;
  readonly id: string;
  readonly feed: Feed;
  readonly presence: Presence;
  /** Resolves with why it ended, or `null` if the host hung up. */
  readonly ended: Promise<Error | null>;
  readonly #plane: Plane;
  readonly #alarm = new Alarm();
  readonly #streams = new Map<string, { aliveAt: number; stop(): void }>();
  readonly #stops: (() => void)[];
  #queue: Down[] = [];
  #beats = 0;
  /** The snapshot is the first read. */
  #reading = true;
  #end: { error: Error | null } | null = null;
  #announceEnd: (error: Error | null) => void = () => {};

  constructor(plane: Plane, host: string, id: string, bytesRead: () => number) {
    this.#plane = plane;
    this.host = host;
    this.id = id;
    this.feed = new Feed(plane, { host, id });
    this.presence = new Presence(plane, this, bytesRead);
    this.ended = new Promise((resolve) => {
      this.#announceEnd = resolve;
    });
    const { bus } = plane;
    const pulse = setInterval(() => this.#beat(), plane.heartbeatMs).unref();
    this.#stops = [
      () => clearInterval(pulse),
      bus.subscribe(linkTo(host), (message) => this.#hear(message)),
      bus.subscribe(missed, () => this.#doubt()),
      bus.subscribe(agentsChanged, (agents) => {
        this.feed.doubtAgents(agents);
        return this.#catchUp();
      }),
    ];
  }

  async *frames(greeting: Greeting, hello: Hello): AsyncGenerator<Down> {
    yield await this.feed.snapshot(greeting, hello.applied);
    this.#reading = false;
    while (true) {
      const frames = this.#queue;
      this.#queue = [];
      yield* frames;
      if (this.#queue.length > 0) continue;
      if (this.#end?.error) throw this.#end.error;
      if (this.#end) return;
      void this.#catchUp();
      await this.#alarm.sleep(Infinity);
    }
  }

  offer(committed: Committed): void {
    const frame = this.feed.direct(committed);
    if (frame) this.#send(frame);
    else this.#doubt([committed.address]);
  }

  end(error: Error | null): void {
    if (this.#end) return;
    this.#end = { error };
    for (const stop of this.#stops) stop();
    for (const stream of this.#streams.values()) stream.stop();
    this.#announceEnd(error);
    this.#alarm.ring();
  }

  #send(frame: Down): void {
    if (this.#end) return;
    this.#queue.push(frame);
    this.#alarm.ring();
  }

  #hear(message: ToLink): void {
    if (message.type === "nudge") this.#doubt(message.addresses);
    else if (message.type === "open") this.#openStream(message);
    else if (message.type === "alive") this.#keepStream(message.id);
    else if (message.type === "close") this.#closeStream(message.id);
    else if (message.type !== "replaced") this.#send(message);
    else if (message.by !== this.id) this.end(replaced(this.host));
    if (message.type === "removed") this.end(null);
  }

  #openStream(frame: Extract<Down, { type: "open" }>): void {
    const { id } = frame;
    const stop = this.#plane.bus.subscribe(inputTo(id), (input) => this.#send({ type: "input", id, input }));
    this.#streams.set(id, { aliveAt: performance.now(), stop });
    this.#send(frame);
  }

  #keepStream(id: string): void {
    const stream = this.#streams.get(id);
    if (stream) stream.aliveAt = performance.now();
  }

  #closeStream(id: string): void {
    this.#streams.get(id)?.stop();
    if (this.#streams.delete(id)) this.#send({ type: "close", id });
  }

  #beat(): void {
    const now = performance.now();
    this.presence
      .beat()
      .catch((err) => this.#plane.log.debug({ err, host: this.host }, "could not record a heartbeat"));
    this.#send({ type: "heartbeat" });
    for (const [id, { aliveAt }] of this.#streams) {
      if (now - aliveAt <= SILENCE_MS) continue;
      this.#closeStream(id);
      this.#plane.bus.publish(replyFrom(this.host, id), { type: "closed", id, error: "The servers lost touch." });
    }
    if (++this.#beats % BEATS_PER_CHECK === 0) this.#doubt();
  }

  #doubt(addresses?: string[]): void {
    this.feed.doubt(addresses);
    void this.#catchUp();
  }

  /** One read at a time. If more is left, `frames` asks for it once the host has taken what was read. */
  async #catchUp(): Promise<void> {
    if (this.#reading || this.#end || !this.feed.isBehind) return;
    this.#reading = true;
    try {
      await this.feed.catchUp((frame) => this.#send(frame));
    } catch (error) {
      // The link outlasts a restart of Postgres.
      const explained = explainError(error);
      if (explained.code !== "SERVICE_UNAVAILABLE") return this.end(explained);
      this.feed.doubt();
      await delay(RETRY_MS, null, { ref: false });
    }
    this.#reading = false;
    this.#alarm.ring();
  }
}
