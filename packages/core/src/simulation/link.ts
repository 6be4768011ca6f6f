import type { Entry, Intent } from "../link/frames.ts";
import type { Host } from "./host.ts";
import type { Connection, Plane } from "./plane.ts";
import type { Stage } from "./stage.ts";

/** The network between one host and the control plane. It loses, repeats and delays what it carries. */
export class Link {
  readonly host: Host;
  #connection: Connection | null = null;
  /** What has been delivered once, and may be again at any time, after a reconnection too. */
  readonly #echoes: (() => void)[] = [];
  readonly #stage: Stage;
  readonly #plane: Plane;

  constructor(stage: Stage, plane: Plane, host: Host) {
    this.#stage = stage;
    this.#plane = plane;
    this.host = host;
  }

  /** Adds what could happen next on it to `moves`. */
  offer(moves: (() => void)[]): void {
    const { fleet, outbox } = this.host;
    const connection = this.#connection;
    if (!fleet) return;
    if (!connection) {
      moves.push(() => {
        this.#connection = this.#plane.connect(this.host.name, this.host.hello(fleet));
      });
      return;
    }
    if (connection.down.length > 0) moves.push(() => this.#carryDown(connection.down.shift()));
    if (outbox.entries.length > 0) moves.push(() => this.#carryUp(outbox.batch()));
  }

  cut(): void {
    this.#stage.say(this.host.name, "loses its link");
    this.#connection = null;
    this.#plane.connections.delete(this.host.name);
  }

  echo(): void {
    if (this.#echoes.length > 0) this.#stage.chance.pick(this.#echoes)();
  }

  #carryDown(intent: Intent | undefined): void {
    if (!intent) return;
    if (this.host.intend(intent) === "gap") this.cut();
    if (intent.type === "snapshot") this.host.outbox.ack(intent.acked);
    // A socket keeps its order, so a frame comes again only while it is about a placement that still stands.
    else if (intent.type === "orders") this.#echoes.push(() => this.#stands(intent) && this.host.intend(intent));
    else this.#echoes.push(() => this.host.intend(intent));
  }

  #stands({ assignment }: Extract<Intent, { type: "orders" }>): boolean {
    return this.host.fleet?.instance(assignment.address) !== undefined;
  }

  #carryUp(entries: Entry[]): void {
    const report = (): number => this.#plane.report(this.host.name, entries);
    const acked = report();
    this.#echoes.push(report, () => this.host.outbox.ack(acked));
    if (!this.#stage.fault(8)) this.host.outbox.ack(acked);
  }
}
