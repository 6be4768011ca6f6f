import type { OrderBody } from "../lifecycle/orders.ts";
import type { AgentIntent } from "../link/frames.ts";
import { isUnfinished } from "../link/receive.ts";
import { agentWith } from "../testing/agents.ts";
import { days, hours, minutes, seconds } from "../time.ts";
import { Host } from "./host.ts";
import { Link } from "./link.ts";
import { Plane, type Row } from "./plane.ts";
import type { Stage } from "./stage.ts";

const EVENTS: number = 30;
const MOST_MOVES_TO_REST: number = 5000;

/** A control plane, two hosts and a few instances, to which things happen at random. */
export class World {
  readonly #stage: Stage;
  readonly #plane: Plane;
  readonly #links: Link[];
  readonly #rows: Row[];
  #ids = 0;

  constructor(stage: Stage) {
    const { chance } = stage;
    this.#stage = stage;
    this.#plane = new Plane(stage);
    this.#links = ["h1", "h2"].map((name) => new Link(stage, this.#plane, new Host(stage, name)));
    const residency = chance.pick(["on-demand", "on-demand", "on-demand", "always", "oneshot"] as const);
    const agent = agentWith("a", {
      residency,
      driver: residency === "oneshot" ? "command" : chance.pick(["command", "codex"] as const),
      idleTimeoutMs: chance.pick([1, 500, seconds(5)]),
      requestTimeoutMs: chance.pick([null, seconds(10)]),
      maxInvocations: chance.pick([null, null, 2]),
      maxInstances: residency === "always" ? null : chance.pick([null, 1, 2]),
      maxConcurrent: chance.pick([null, 1, 2]),
    });
    stage.say("world", "has", agent.spec.policy);
    this.#plane.declare(agent);
    for (const key of ["x", "y", "z"].slice(chance.index(3))) this.#plane.place(`a/${key}`, "h1");
    this.#rows = [...this.#plane.rows.values()];
  }

  run(): void {
    for (let event = 0; event < EVENTS; event++) {
      this.#happen();
      for (let moves = this.#stage.chance.index(8); moves > 0 && this.#move(); moves--);
    }
    this.#heal();
    this.#checkRest();
  }

  /** Lets one of the things that are under way go on a step. False if nothing is. */
  #move(): boolean {
    const moves: (() => void)[] = [];
    for (const link of this.#links) {
      const { host } = link;
      link.offer(moves);
      if (host.chores.length > 0)
        moves.push(() => host.chores.splice(this.#stage.chance.index(host.chores.length), 1)[0]?.());
      for (const process of host.processes) {
        if (process.hasWork) moves.push(() => process.work());
        if (host.fleet && process.stdout.length > 0) moves.push(() => host.readFrom(process, 1));
      }
    }
    if (moves.length > 0) this.#stage.chance.pick(moves)();
    return moves.length > 0;
  }

  #happen(): void {
    const { chance } = this.#stage;
    const roll = chance.next();
    const row = chance.pick(this.#rows);
    const link = this.#links.find(({ host }) => host.name === row.host);
    if (!link) return;
    if (!link.host.fleet && chance.oneIn(2)) link.host.restart();
    if (roll < 0.3) this.#send(row);
    else if (roll < 0.55) this.#pass(chance.pick([1, 600, 600, seconds(6), seconds(40)]));
    else if (roll < 0.75) this.#ask(row, link.host);
    else if (roll < 0.8) this.#decide();
    else if (roll < 0.87) chance.pick(link.host.processes)?.stir();
    else this.#break(link);
  }

  #send(row: Row): void {
    const conversation = this.#stage.chance.pick(["p", "q"]);
    const mail = { id: `m${++this.#ids}`, conversation, trigger: null, payload: "{}", schedule: null };
    this.#plane.issue(row, { type: "message", mail });
  }

  #ask(row: Row, host: Host): void {
    const { chance, now } = this.#stage;
    const { address } = row.assignment;
    const order = (body: OrderBody) => (): void => this.#plane.issue(row, body);
    chance.pick<() => void>([
      order({ type: "wake", fresh: chance.oneIn(4) }),
      order({ type: "suspend", force: false }),
      order({ type: "suspend", force: chance.oneIn(2) }),
      order({ type: "restart", force: chance.oneIn(3) }),
      order({ type: "lease", id: `l${++this.#ids}`, label: "", expiresAt: now.wall + chance.pick([700, minutes(1)]) }),
      order(chance.pick([{ type: "reap" }, { type: "interrupt" }, { type: "close" }] as const)),
      order({ type: "cancel", messageId: `m${this.#ids - 1 - chance.index(3)}` }),
      () => host.observe(address, { type: chance.oneIn(2) ? "attached" : "detached", id: "t", actor: "" }),
      () => host.observe(address, { type: chance.oneIn(3) ? "keystroke" : "expected", reason: "typing" }),
      () => host.sample(),
      () =>
        this.#redeclare(({ desired }) => ({
          desired: desired === "running" && chance.oneIn(2) ? "paused" : "running",
        })),
      () => this.#redeclare(({ config }) => ({ config: config + 1 })),
      () => {
        if (row.moving) return;
        this.#plane.issue(row, { type: "vacate", force: false });
        row.moving = { seq: row.seq, to: chance.pick(["h1", "h2"]) };
      },
    ])();
  }

  #redeclare(change: (agent: AgentIntent) => Partial<AgentIntent>): void {
    for (const agent of this.#plane.agents.values()) {
      const changed = change(agent);
      this.#stage.say("plane", "declares", changed);
      this.#plane.declare({ ...agent, ...changed, revision: agent.revision + 1 });
    }
  }

  #decide(): void {
    for (const [approvalId, address] of this.#plane.approvals) {
      const row = this.#plane.rows.get(address);
      if (row) this.#plane.issue(row, { type: "decide", approvalId, decision: { allow: true, text: null } });
    }
    this.#plane.approvals.clear();
  }

  #break(link: Link): void {
    const stage = this.#stage;
    stage.chance.pick<() => void>([
      () => stage.chance.pick(link.host.processes)?.exit(stage.chance.pick([0, 1])),
      () => {
        link.cut();
        link.host.crash();
      },
      () => link.cut(),
      () => {
        for (const each of this.#links) each.cut();
      },
      () => link.echo(),
      () => link.echo(),
      () => {
        stage.now = { ...stage.now, wall: stage.now.wall + stage.chance.pick([-hours(1), days(1)]) };
        stage.say("world", "steps the wall clock");
      },
    ])();
  }

  #pass(ms: number): void {
    this.#stage.pass(ms);
    this.#plane.sweep();
    for (const { host } of this.#links) host.tick();
  }

  /** Ends the faults, and lets everything run until nothing is left to do. */
  #heal(): void {
    const stage = this.#stage;
    stage.healed = true;
    stage.say("world", "heals");
    stage.now = { ...stage.now, wall: stage.now.wall + days(1) };
    this.#redeclare(() => ({ desired: "running" }));
    for (const { host } of this.#links) {
      if (!host.fleet) host.restart();
      for (const { assignment } of this.#rows) host.observe(assignment.address, { type: "detached", id: "t" });
    }
    for (let moves = 0; ; moves++) {
      stage.require(moves < MOST_MOVES_TO_REST, "it never comes to rest");
      if (this.#move()) continue;
      this.#decide();
      this.#plane.sweep();
      if (this.#move()) continue;
      const next = Math.min(...this.#links.map(({ host }) => host.fleet?.nextDeadline() ?? Number.POSITIVE_INFINITY));
      if (next === Number.POSITIVE_INFINITY) return;
      this.#pass(Math.max(0, next - stage.now.mono));
    }
  }

  #checkRest(): void {
    const stage = this.#stage;
    for (const [id, { status }] of this.#plane.messages) {
      stage.require(!isUnfinished(status), `${id} is left ${status}`);
      stage.require(status !== "answered" || stage.read.has(id), `${id} is answered, but was never read`);
    }
    for (const { assignment, owed, status, host } of this.#rows) {
      const { address, agent } = assignment;
      const instance = this.#links.find((link) => link.host.name === host)?.host.fleet?.instance(address);
      const always = this.#plane.agents.get(agent)?.spec.policy.residency === "always" && instance?.standing === "open";
      stage.require(owed.size === 0, `an order of ${address} has no outcome`);
      stage.require(status?.state === (always ? "active" : "cold"), `${address} comes to rest ${status?.state}`);
      const live = this.#links.flatMap((link) => link.host.processes).filter((process) => process.address === address);
      stage.require(live.length === Number(always), `${address} comes to rest with ${live.length} runs`);
    }
  }
}
