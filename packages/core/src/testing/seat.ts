import { type Bounds, DEFAULT_BOUNDS } from "../fleet/admission.ts";
import { Fleet } from "../fleet/fleet.ts";
import type { DriverReport } from "../lifecycle/driver.ts";
import type { Effect, Observation } from "../lifecycle/effects.ts";
import type { Fact, Status } from "../lifecycle/facts.ts";
import type { OrderBody, Outcome } from "../lifecycle/orders.ts";
import type { MessageStatus, SideProcess } from "../lifecycle/words.ts";
import type { AgentIntent } from "../link/frames.ts";
import type { Instant } from "../time.ts";
import { agentWith, assignmentOf, type Traits } from "./agents.ts";

type Of<Type extends Fact["type"]> = Extract<Fact, { type: Type }>;

/** A host's fleet on an injected clock, for tests that tell a story. */
export class TestHost {
  now: Instant = { mono: 0, wall: 1e12 };
  fleet: Fleet;
  readonly facts: Fact[] = [];
  readonly effects: { address: string; effect: Effect }[] = [];
  readonly #bounds: Bounds;

  constructor(bounds: Partial<Bounds> = {}) {
    this.#bounds = { ...DEFAULT_BOUNDS, ...bounds };
    this.fleet = new Fleet({ databaseId: null, agents: [], instances: [] }, this.#bounds);
  }

  /** Does something to the fleet, and takes down what comes of it. */
  do(work: (fleet: Fleet, now: Instant) => unknown): void {
    work(this.fleet, this.now);
    const { facts, effects } = this.fleet.drain(this.now);
    this.facts.push(...facts);
    this.effects.push(...effects);
  }

  declare(name: string, traits: Traits = {}): void {
    this.do((fleet, now) => fleet.intend({ type: "agent", agent: agentWith(name, traits) }, now));
  }

  redeclare(name: string, change: Partial<AgentIntent>): void {
    const agent = this.fleet.agent(name);
    if (!agent) throw new Error(`${name} is not declared.`);
    const changed = { ...agent, ...change, revision: agent.revision + 1 };
    this.do((fleet, now) => fleet.intend({ type: "agent", agent: changed }, now));
  }

  /** Lets time pass as a real host would, waking only at each deadline. */
  advance(ms: number): void {
    const end = this.now.mono + ms;
    while (this.now.mono < end) {
      const next = Math.min(end, Math.max(this.now.mono, this.fleet.nextDeadline() ?? end));
      this.now = { mono: next, wall: this.now.wall + next - this.now.mono };
      this.do((fleet, now) => fleet.tick(now));
    }
  }

  stepWallClock(ms: number): void {
    this.now = { ...this.now, wall: this.now.wall + ms };
  }

  /** agentd is killed, and a new one reads the journal. */
  restart(): void {
    const instances = [...this.fleet.instances()];
    const agents = instances.map(({ agent }) => this.fleet.agent(agent));
    this.fleet = new Fleet(JSON.parse(JSON.stringify({ databaseId: null, agents, instances })), this.#bounds);
    this.do((fleet, now) => fleet.recover(now));
  }

  seat(address: string): Seat {
    const assignment = assignmentOf(address);
    this.do((fleet, now) => fleet.intend({ type: "orders", assignment, after: 0, orders: [] }, now));
    return new Seat(this, address);
  }
}

/** One instance, with the test in the parts of its control plane, its driver and its processes. */
export class Seat {
  readonly host: TestHost;
  readonly address: string;
  #seq = 0;
  #seen = 0;
  readonly #mail = new Map<string, number>();

  constructor(host: TestHost, address: string) {
    this.host = host;
    this.address = address;
  }

  get status(): Status {
    return this.facts("status").at(-1)?.status as Status;
  }

  facts<Type extends Fact["type"]>(type: Type): Of<Type>[] {
    return this.host.facts.filter((fact): fact is Of<Type> => fact.address === this.address && fact.type === type);
  }

  /** What the host has been asked to do since the last look, in short. */
  effects(): string[] {
    const fresh = this.host.effects.slice(this.#seen).filter(({ address }) => address === this.address);
    this.#seen = this.host.effects.length;
    return fresh.map(({ effect }) => inShort(effect));
  }

  blockers(): string[] {
    return this.status.blockers.map(({ kind }) => kind);
  }

  receipts(): string[] {
    return this.facts("receipt").map(({ receipt }) => receipt.reason);
  }

  message(id: string): MessageStatus {
    return this.facts("message").findLast((fact) => fact.id === id)?.status ?? "queued";
  }

  /** Returns the way to ask for the order's outcome. */
  order(body: OrderBody): () => Outcome | undefined {
    const seq = ++this.#seq;
    const orders = { assignment: assignmentOf(this.address), after: seq - 1, orders: [{ ...body, seq }] };
    this.host.do((fleet, now) => fleet.intend({ type: "orders", ...orders }, now));
    return () => this.facts("outcome").find((fact) => fact.seq === seq)?.outcome;
  }

  send(id: string, conversation: string = ""): void {
    this.order({ type: "message", mail: { id, conversation, trigger: null, payload: "{}", schedule: null } });
    this.#mail.set(id, this.#seq);
  }

  observe(observation: Observation): void {
    this.host.do((fleet, now) => fleet.observe(this.address, observation, now));
  }

  report(report: DriverReport, generation: number = this.status.generation): void {
    this.observe({ type: "report", generation, report });
  }

  spawns(): void {
    this.observe({ type: "spawned", generation: this.status.generation, pid: 1, workspace: null, tokenHash: "" });
  }

  getsReady(): void {
    this.spawns();
    this.report({ type: "ready" });
  }

  answers(id: string, generation?: number): void {
    const seq = this.#mail.get(id) ?? 0;
    this.report({ type: "answered", seq, status: "answered", output: "", error: null }, generation);
  }

  /** Returns the approval's id. */
  asks(key: string, coldSafe: boolean = false): string {
    this.report({
      type: "asked",
      question: { key, coldSafe, kind: "question", title: key, detail: null, options: [] },
    });
    return this.facts("asked").at(-1)?.id ?? "";
  }

  exits(code: number, generation: number = this.status.generation): void {
    this.observe({ type: "exited", generation, code, detail: `exit ${code}` });
  }

  flushes(fence: number, sideProcesses: SideProcess[] = []): void {
    this.observe({ type: "flushed", generation: this.status.generation, fence, sideProcesses });
  }

  isGone({ unread = false, stderr = "", pssBytes = 100, generation = this.status.generation } = {}): void {
    const freed = { processes: 1, threads: 1, pssBytes, swapBytes: 0 };
    this.observe({ type: "stopped", generation, freed, unread, stderr, sideProcesses: [] });
  }

  /** Gives the proof that the fence asks for, flushes, and is verified gone. */
  goesCold(): void {
    const fence = this.host.fleet.instance(this.address)?.runs[0]?.fences ?? 0;
    this.report({ type: "quiescent", fence });
    this.flushes(fence);
    this.isGone();
  }

  isReaped(): void {
    const ticket = this.host.fleet.instance(this.address)?.reaps ?? 0;
    this.observe({ type: "reaped", ticket, report: { ended: [], spared: [], note: null }, sideProcesses: [] });
  }

  /** From cold to idle, by way of one answered message. */
  warmsUp(id: string = "warm-up"): this {
    this.send(id);
    this.getsReady();
    this.answers(id);
    this.effects();
    return this;
  }
}

export function coldSeat(traits: Traits = {}): Seat {
  const host = new TestHost();
  host.declare("a", traits);
  return host.seat("a");
}

export const activeSeat = (traits: Traits = {}): Seat => coldSeat(traits).warmsUp();

function inShort(effect: Effect): string {
  if (effect.type === "start")
    return `start ${effect.generation}${effect.launch.session ? ` resuming ${effect.launch.session.id}` : ""}`;
  if (effect.type === "stop") return effect.sideProcesses === "keep" ? "stop" : "stop with side processes";
  if (effect.type === "reap") return effect.strangers ? "reap with strangers" : "reap";
  if (effect.type !== "tell") return effect.type;
  const { command } = effect;
  if (command.type === "deliver") return `deliver ${command.mail.id}`;
  if (command.type === "decide") return `decide ${command.key}`;
  return "fence" in command ? `${command.type} ${command.fence}` : command.type;
}
