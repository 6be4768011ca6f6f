import type { Fact } from "@torpor/core/lifecycle/facts";
import type { Order } from "@torpor/core/lifecycle/orders";
import type { AgentIntent, Assignment, Hello, Intent, Orders } from "@torpor/core/link/frames";
import { Offers } from "@torpor/core/link/offer";
import { agentsOf } from "../agents/known.ts";
import type { Plane } from "../plane.ts";
import { withAllSecrets } from "../sources/secret-names.ts";
import type { Greeting } from "./greet.ts";
import { type Cursor, type Intended, readIntent } from "./read-intent.ts";

/** Orders that this server has just committed, with what it saw in the tables at the time. */
export interface Committed {
  address: string;
  epoch: number;
  revision: number;
  orders: Order[];
}

/** The intent that one link has carried, and the frames that bring it up to date with the tables. */
export class Feed {
  readonly #plane: Plane;
  readonly #link: { host: string; id: string };
  readonly #offers = new Offers();
  readonly #assignments = new Map<string, Assignment>();
  /** A host hears only of the agents that it runs, since a spec may hold secrets. */
  readonly #revisions = new Map<string, number>();
  readonly #awake = new Set<string>();
  #behind = new Set<string>();
  readonly #agentsBehind = new Set<string>();
  #checkAll = false;

  constructor(plane: Plane, link: { host: string; id: string }) {
    this.#plane = plane;
    this.#link = link;
  }

  get isBehind(): boolean {
    return this.#checkAll || this.#behind.size + this.#agentsBehind.size > 0;
  }

  has(address: string): boolean {
    return this.#assignments.has(address);
  }

  /** An open instance as this link has last seen it, which the tables may have left behind. */
  recall(address: string): (Cursor & { cold: boolean }) | null {
    if (this.#assignments.get(address)?.closed !== false) return null;
    const { epoch, seq } = this.#cursor(address);
    return { address, epoch, seq, cold: !this.#awake.has(address) };
  }

  noteStates(facts: Fact[]): void {
    for (const fact of facts) {
      if (fact.type !== "status" || !this.has(fact.address)) continue;
      if (fact.status.state === "cold") this.#awake.delete(fact.address);
      else this.#awake.add(fact.address);
    }
  }

  /** The tables may have news of these instances, or without a list, of any. */
  doubt(addresses?: string[]): void {
    if (!addresses) this.#checkAll = true;
    for (const address of addresses ?? []) this.#behind.add(address);
  }

  doubtAgents(names: string[]): void {
    for (const name of names) if (this.#revisions.has(name)) this.#agentsBehind.add(name);
  }

  async snapshot({ databaseId, reset, acked }: Greeting, applied: Hello["applied"]): Promise<Intent> {
    const intended = await readIntent(this.#plane.db, this.#link, applied, true);
    const { agents, instances } = this.#take(intended, await agentsOf(this.#plane, this.#changedAgents(intended)));
    for (const { address, epoch, seq } of applied) this.#offers.applied(address, epoch, seq);
    return { type: "snapshot", databaseId, reset, acked, agents, instances };
  }

  /** Reads the tables. Each frame goes to `send` in the same tick in which it is counted as sent. */
  async catchUp(send: (frame: Intent) => void): Promise<void> {
    const all = this.#checkAll;
    const addresses = [...(all ? this.#assignments.keys() : this.#behind)];
    this.#checkAll = false;
    this.#behind = new Set();
    const doubted = this.#takeDoubtedAgents();
    const intended = await readIntent(
      this.#plane.db,
      this.#link,
      addresses.map((address) => this.#cursor(address)),
      all,
    );
    const known = await agentsOf(this.#plane, [...this.#changedAgents(intended), ...doubted]);

    const placed = new Set(intended.map(({ assignment }) => assignment.address));
    for (const address of addresses) {
      const gone = placed.has(address) ? undefined : this.#assignments.get(address);
      if (!gone) continue;
      this.#assignments.delete(address);
      this.#awake.delete(address);
      this.#offers.forget(address);
      send({ type: "dismiss", address, epoch: gone.epoch });
    }
    const { agents, instances } = this.#take(intended, known);
    for (const agent of agents) send({ type: "agent", agent });
    for (const orders of instances) send({ type: "orders", ...orders });
  }

  /** The frame for orders that follow on from all that was sent. Otherwise the tables have to be read. */
  direct({ address, epoch, revision, orders }: Committed): Intent | null {
    const assignment = this.#assignments.get(address);
    const [first, ...rest] = orders;
    const upToDate = assignment?.epoch === epoch && revision <= (this.#revisions.get(assignment.agent) ?? -1);
    const frame = upToDate && first ? this.#offers.direct(assignment, first) : null;
    if (!frame) return null;
    this.#offers.read(frame.assignment, rest);
    return { type: "orders", assignment: frame.assignment, after: frame.after, orders };
  }

  #cursor(address: string): Cursor {
    const epoch = this.#assignments.get(address)?.epoch ?? 0;
    return { address, epoch, seq: this.#offers.sent({ address, epoch }) };
  }

  /** Those that still have an instance here. No agent has the revision -1, so they are read afresh. */
  #takeDoubtedAgents(): { agent: string; revision: number }[] {
    const doubted = [];
    for (const { agent } of this.#assignments.values()) {
      if (this.#agentsBehind.size === 0) break;
      if (this.#agentsBehind.delete(agent)) doubted.push({ agent, revision: -1 });
    }
    this.#agentsBehind.clear();
    return doubted;
  }

  #changedAgents(intended: Intended[]): { agent: string; revision: number }[] {
    return intended
      .map(({ assignment: { agent }, revision }) => ({ agent, revision }))
      .filter(({ agent, revision }) => revision > (this.#revisions.get(agent) ?? -1));
  }

  #take(intended: Intended[], changed: Map<string, AgentIntent>): { agents: AgentIntent[]; instances: Orders[] } {
    for (const [name, { revision }] of changed) this.#revisions.set(name, revision);
    const instances = intended.flatMap(({ assignment, orders, more }) => {
      // Its agent was removed between the two reads.
      if (!this.#revisions.has(assignment.agent)) return [];
      if (more) this.#behind.add(assignment.address);
      this.#assignments.set(assignment.address, assignment);
      return this.#offers.read(assignment, orders) ?? [];
    });
    return { agents: [...changed.values()].map((agent) => withAllSecrets(this.#plane, agent)), instances };
  }
}
