import { type Context, type View, viewOf } from "../lifecycle/draft.ts";
import type { Effect, Observation } from "../lifecycle/effects.ts";
import { nextDeadline } from "../lifecycle/expire.ts";
import type { Fact } from "../lifecycle/facts.ts";
import { type Instance, newInstance } from "../lifecycle/instance.ts";
import { statusOf } from "../lifecycle/status.ts";
import { type Input, step } from "../lifecycle/step.ts";
import type { AgentIntent, Hello, HostMemory, Intent, Orders, Sample } from "../link/frames.ts";
import type { Instant } from "../time.ts";
import { type Bounds, DEFAULT_BOUNDS, type Move, planAdmission } from "./admission.ts";
import { sleepsThrough } from "./dormant.ts";
import { Ledger } from "./ledger.ts";

/** What a host's journal holds of its fleet. */
export interface SavedFleet {
  databaseId: string | null;
  agents: AgentIntent[];
  instances: Instance[];
}

/** All since the last drain. Journal it atomically, then send the facts and run the effects. `null` is a removal. */
export interface Changes {
  databaseId: string | null;
  agents: Map<string, AgentIntent | null>;
  instances: Map<string, Instance | null>;
  facts: Fact[];
  effects: { address: string; effect: Effect }[];
}

/** The machines of one host's instances, and the decisions between them. Its cost follows the warm ones, not the cold. */
export class Fleet {
  readonly #bounds: Bounds;
  readonly #agents = new Map<string, AgentIntent>();
  readonly #instances = new Map<string, Instance>();
  /** Those with a run or a want. */
  readonly #astir = new Set<string>();
  readonly #deadlines = new Map<string, number>();
  /** The last status sent of each instance that is likely to change again, as JSON. */
  readonly #published = new Map<string, string>();
  readonly #unpublished = new Set<string>();
  readonly #ledger = new Ledger();
  #changes: Changes;
  #shuttingDown = false;

  constructor(saved: SavedFleet, bounds: Bounds = DEFAULT_BOUNDS) {
    this.#bounds = bounds;
    this.#changes = noChanges(saved.databaseId);
    for (const agent of saved.agents) this.#agents.set(agent.spec.name, agent);
    for (const instance of saved.instances) this.#instances.set(instance.address, instance);
  }

  /** `gap` means that something before this frame is missing, and only a new snapshot can help. */
  intend(intent: Intent, now: Instant): "ok" | "gap" {
    switch (intent.type) {
      case "snapshot":
        this.#takeSnapshot(intent, now);
        return "ok";
      case "agent":
        if (intent.agent.revision > (this.#agents.get(intent.agent.spec.name)?.revision ?? -1)) {
          this.#putAgent(intent.agent);
          this.#review({ type: "tick" }, now, ({ agent }) => agent === intent.agent.spec.name);
        }
        return "ok";
      case "orders":
        return this.#takeOrders(intent, now);
      case "dismiss":
        if ((this.#instances.get(intent.address)?.epoch ?? Number.POSITIVE_INFINITY) <= intent.epoch) {
          this.#step(intent.address, { type: "dismissed", force: true }, now);
        }
        return "ok";
    }
  }

  observe(address: string, observation: Observation, now: Instant): void {
    this.#step(address, observation, now);
  }

  measure(memory: HostMemory, samples: Sample[]): void {
    this.#ledger.measure(memory, samples);
  }

  tick(now: Instant): void {
    const due = [...this.#deadlines].filter(([, at]) => at <= now.mono);
    for (const [address] of due) this.#step(address, { type: "tick" }, now);
  }

  /** Call once on a fleet that was loaded from a journal. */
  recover(now: Instant): void {
    this.#review({ type: "recovered" }, now, () => true);
  }

  /** Admits nothing more, and retires what is quiescent. With `force`, ends everything. */
  shutdown(force: boolean, now: Instant): void {
    this.#shuttingDown = true;
    this.#stepAll({ type: force ? "halted" : "tick" }, now, (instance) => force || this.#astir.has(instance.address));
  }

  /**
   * Admits whatever there is room for, and hands over all that has changed. The status of an instance that has a run
   * can be left for a later drain, since `recover` would publish it afresh.
   */
  drain(now: Instant, withEveryStatus: boolean = true): Changes {
    for (let plan = this.#plan(now); plan.length > 0; plan = this.#plan(now)) {
      for (const { address, input } of plan) this.#step(address, input, now);
    }
    for (const [address, instance] of this.#changes.instances) {
      if (instance?.runs.length === 0) this.#publish(instance, now);
      else if (instance) this.#unpublished.add(address);
    }
    if (withEveryStatus) {
      for (const address of this.#unpublished) this.#publish(this.#instances.get(address) as Instance, now);
    }
    const changes = this.#changes;
    this.#changes = noChanges(changes.databaseId);
    return changes;
  }

  /** When `tick` is next due, on the monotonic clock. Ask after `drain`. */
  nextDeadline(): number | null {
    let next: number | null = null;
    for (const at of this.#deadlines.values()) if (next === null || at < next) next = at;
    return next;
  }

  instance(address: string): Instance | undefined {
    return this.#instances.get(address);
  }

  instances(): IterableIterator<Instance> {
    return this.#instances.values();
  }

  agent(name: string): AgentIntent | undefined {
    return this.#agents.get(name);
  }

  applied(): Hello["applied"] {
    return [...this.#instances.values()].map(({ address, epoch, applied }) => ({ address, epoch, seq: applied }));
  }

  #takeSnapshot(snapshot: Extract<Intent, { type: "snapshot" }>, now: Instant): void {
    this.#changes.databaseId = snapshot.databaseId;
    const changed = snapshot.agents.filter(
      (agent) => snapshot.reset || agent.revision !== this.#agents.get(agent.spec.name)?.revision,
    );
    for (const agent of changed) this.#putAgent(agent);

    const listed = new Set(snapshot.instances.map(({ assignment }) => assignment.address));
    // After a reset, an unlisted instance may only be newer than the backup, so its work is not cut short.
    this.#stepAll({ type: "dismissed", force: !snapshot.reset }, now, ({ address }) => !listed.has(address));
    for (const orders of snapshot.instances) {
      const { assignment } = orders;
      if (snapshot.reset) this.#step(assignment.address, { type: "reset", assignment }, now);
      this.#takeOrders({ ...orders, after: 0 }, now);
    }
    const names = new Set(changed.map(({ spec }) => spec.name));
    this.#review({ type: "tick" }, now, ({ agent }) => names.has(agent));

    const needed = new Set(snapshot.agents.map(({ spec }) => spec.name));
    for (const { agent } of this.#instances.values()) needed.add(agent);
    for (const name of this.#agents.keys()) {
      if (needed.has(name)) continue;
      this.#agents.delete(name);
      this.#changes.agents.set(name, null);
    }
  }

  #takeOrders({ assignment, after, orders }: Orders, now: Instant): "ok" | "gap" {
    const { address, epoch } = assignment;
    const known = this.#instances.get(address);
    if (known && known.epoch > epoch) return "ok";
    const applied = known?.epoch === epoch ? known.applied : 0;
    if (after > applied || !this.#agents.has(assignment.agent)) return "gap";
    if (!known) {
      this.#instances.set(address, newInstance(assignment, now));
      if (orders.length === 0) this.#step(address, { type: "tick" }, now);
    } else if (known.epoch < epoch) {
      this.#step(address, { type: "reassigned", assignment }, now);
    }
    for (const order of orders) this.#step(address, { type: "order", order }, now);
    return "ok";
  }

  #putAgent(agent: AgentIntent): void {
    this.#agents.set(agent.spec.name, agent);
    this.#changes.agents.set(agent.spec.name, agent);
  }

  #publish(instance: Instance, now: Instant): void {
    const { address, epoch } = instance;
    const status = statusOf(this.#view(instance, now));
    const text = JSON.stringify([epoch, status]);
    if (this.#published.get(address) !== text) {
      this.#changes.facts.push({ type: "status", address, epoch, at: now.wall, status });
    }
    if (this.#astir.has(address) || this.#deadlines.has(address)) this.#published.set(address, text);
    else this.#published.delete(address);
    this.#unpublished.delete(address);
  }

  #plan(now: Instant): Move[] {
    const views: View[] = [];
    for (const address of this.#astir) {
      const instance = this.#instances.get(address);
      if (instance) views.push(this.#view(instance, now));
    }
    return planAdmission(views, this.#ledger, this.#bounds);
  }

  /** Steps all but those that would sleep through it, which then cost neither a journal entry nor a fact. */
  #review(input: Input, now: Instant, which: (instance: Instance) => boolean): void {
    const matters = (instance: Instance): boolean =>
      this.#deadlines.has(instance.address) || !sleepsThrough(instance, input, this.#context(instance, now));
    this.#stepAll(input, now, (instance) => which(instance) && matters(instance));
  }

  #stepAll(input: Input, now: Instant, which: (instance: Instance) => boolean): void {
    for (const instance of [...this.#instances.values()]) if (which(instance)) this.#step(instance.address, input, now);
  }

  #step(address: string, input: Input, now: Instant): void {
    const before = this.#instances.get(address);
    if (!before) return;
    const context = this.#context(before, now);
    const { instance, effects, facts } = step(before, input, context);
    for (const fact of facts) this.#changes.facts.push(fact);
    for (const effect of effects) this.#changes.effects.push({ address, effect });

    const gone = instance.standing === "dismissed" && instance.runs.length + instance.errands.length === 0;
    const deadline = gone ? null : nextDeadline(viewOf(instance, context));
    if (deadline === null) this.#deadlines.delete(address);
    else this.#deadlines.set(address, deadline);
    if (instance.runs.length > 0 || instance.want) this.#astir.add(address);
    else this.#astir.delete(address);

    this.#changes.instances.set(address, gone ? null : instance);
    if (gone) {
      this.#instances.delete(address);
      this.#published.delete(address);
      this.#unpublished.delete(address);
      this.#changes.effects.push({ address, effect: { type: "forget" } });
    } else {
      this.#instances.set(address, instance);
    }
  }

  #view(instance: Instance, now: Instant): View {
    return viewOf(instance, this.#context(instance, now));
  }

  #context(instance: Instance, now: Instant): Context {
    const agent = this.#agents.get(instance.agent);
    if (!agent) throw new Error(`The journal has ${instance.address} but not its agent.`);
    return { agent, now, shuttingDown: this.#shuttingDown };
  }
}

function noChanges(databaseId: string | null): Changes {
  return { databaseId, agents: new Map(), instances: new Map(), facts: [], effects: [] };
}
