import type { Fact, Status } from "../lifecycle/facts.ts";
import type { Order, OrderBody } from "../lifecycle/orders.ts";
import type { MessageStatus } from "../lifecycle/words.ts";
import type { AgentIntent, Assignment, Entry, Hello, Intent, Orders } from "../link/frames.ts";
import { Offers } from "../link/offer.ts";
import { changesMessage, isCurrent, isUnfinished, receive } from "../link/receive.ts";
import { reconcile } from "../link/reconcile.ts";
import { assignmentOf } from "../testing/agents.ts";
import type { Stage } from "./stage.ts";

export interface Row {
  host: string;
  assignment: Assignment;
  seq: number;
  /** Those that the host is not known to be done with. */
  orders: Order[];
  /** The orders that still owe an outcome. */
  owed: Set<number>;
  /** The `vacate` order of a move, and where to. */
  moving: { seq: number; to: string } | null;
  status: Status | null;
}

/** One connection, as the control plane holds it. It is all that a crash of the server loses. */
export interface Connection {
  offers: Offers;
  down: Intent[];
}

const NO_OUTCOME: Set<Order["type"]> = new Set(["message", "lease", "release", "override"]);

/** The tables of a control plane, run by the real rules of the link. */
export class Plane {
  readonly agents = new Map<string, AgentIntent>();
  readonly rows = new Map<string, Row>();
  readonly messages = new Map<string, { address: string; seq: number; status: MessageStatus }>();
  readonly approvals = new Map<string, string>();
  readonly connections = new Map<string, Connection>();
  readonly #acked = new Map<string, number>();
  readonly #receipts = new Set<string>();
  readonly #stage: Stage;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  place(address: string, host: string): void {
    const blank = { seq: 0, orders: [], owed: new Set<number>(), moving: null, status: null };
    this.rows.set(address, { host, assignment: assignmentOf(address), ...blank });
  }

  declare(agent: AgentIntent): void {
    this.agents.set(agent.spec.name, agent);
    for (const { down } of this.connections.values()) down.push({ type: "agent", agent });
  }

  issue(row: Row, body: OrderBody): void {
    const order = { ...body, seq: ++row.seq };
    const { address } = row.assignment;
    this.#stage.say("plane", `orders ${address}`, order);
    row.orders.push(order);
    if (order.type === "message") this.messages.set(order.mail.id, { address, seq: order.seq, status: "queued" });
    if (!NO_OUTCOME.has(order.type)) row.owed.add(order.seq);
    const connection = this.connections.get(row.host);
    // A nudge can be missed. The next order, or the sweep, makes up for it.
    if (!connection || this.#stage.fault(8)) return;
    this.#send(
      connection,
      connection.offers.direct(row.assignment, order) ?? connection.offers.read(row.assignment, row.orders),
    );
  }

  /** Sends whatever the tables hold that a connection has not had. */
  sweep(): void {
    for (const row of this.rows.values()) {
      const connection = this.connections.get(row.host);
      if (connection) this.#send(connection, connection.offers.read(row.assignment, row.orders));
    }
  }

  connect(host: string, hello: Hello): Connection {
    const rows = [...this.rows.values()].filter((row) => row.host === host);
    const placements = new Map(
      rows.map(({ assignment, seq }) => [assignment.address, { epoch: assignment.epoch, seq }]),
    );
    const meeting = reconcile(hello, { databaseId: "db", homeId: host, acked: this.#acked.get(host) ?? 0, placements });
    if (meeting.type !== "continued") throw new Error(`${host} was taken for ${meeting.type}`);
    const offers = new Offers();
    const instances = rows.flatMap((row) => offers.read(row.assignment, row.orders) ?? []);
    for (const { address, epoch, seq } of hello.applied) offers.applied(address, epoch, seq);
    const agents = [...this.agents.values()];
    const connection: Connection = {
      offers,
      down: [{ type: "snapshot", databaseId: "db", reset: false, acked: meeting.acked, agents, instances }],
    };
    this.connections.set(host, connection);
    return connection;
  }

  report(host: string, entries: Entry[]): number {
    const { facts, acked } = receive(this.#acked.get(host) ?? 0, entries);
    this.#acked.set(host, acked);
    for (const fact of facts) {
      const row = this.rows.get(fact.address);
      if (fact.type === "receipt") {
        const run = `${fact.address} ${fact.receipt.generation}`;
        this.#stage.require(!this.#receipts.has(run), `${run} has two receipts`);
        this.#receipts.add(run);
      }
      if (row && isCurrent(fact, host, { host: row.host, epoch: row.assignment.epoch })) this.#apply(row, fact);
    }
    return acked;
  }

  #apply(row: Row, fact: Fact): void {
    if (fact.type === "status") {
      row.status = fact.status;
      row.orders = row.orders.filter((order) => order.type === "message" || order.seq > fact.status.applied);
      if (row.moving && !row.owed.has(row.moving.seq)) this.#move(row, row.moving.to, fact.status);
    } else if (fact.type === "message") {
      const message = this.messages.get(fact.id);
      this.#stage.require(message && changesMessage(fact, message), `${fact.id} changed after it had ended`);
      if (message) message.status = fact.status;
      if (!isUnfinished(fact.status)) row.orders = row.orders.filter(({ seq }) => seq !== fact.seq);
    } else if (fact.type === "outcome") {
      this.#stage.require(row.owed.delete(fact.seq), `order ${fact.seq} of ${fact.address} has two outcomes`);
      if (row.moving?.seq === fact.seq && fact.outcome.result !== "done") row.moving = null;
    } else if (fact.type === "asked") this.approvals.set(fact.id, fact.address);
    else if (fact.type === "void") this.approvals.delete(fact.id);
  }

  #move(row: Row, to: string, { generation }: Status): void {
    const { address, epoch } = row.assignment;
    this.#stage.say("plane", `moves ${address} to ${to}`);
    this.#stage.count("move");
    const from = this.connections.get(row.host);
    from?.offers.forget(address);
    from?.down.push({ type: "dismiss", address, epoch });
    for (const message of this.messages.values()) {
      if (message.address === address && message.status === "running") message.status = "interrupted";
    }
    const orders = row.orders.filter(
      (order) => order.type === "message" && this.messages.get(order.mail.id)?.status === "queued",
    );
    const assignment = { ...row.assignment, epoch: epoch + 1, generation };
    Object.assign(row, { host: to, assignment, orders, owed: new Set(), moving: null, status: null });
  }

  #send({ down }: Connection, orders: Orders | null): void {
    if (orders) down.push({ type: "orders", ...orders });
  }
}
