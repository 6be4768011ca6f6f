import type { Bounds } from "../fleet/admission.ts";
import { type Changes, Fleet } from "../fleet/fleet.ts";
import type { Effect, Observation } from "../lifecycle/effects.ts";
import { isAwaited } from "../lifecycle/facts.ts";
import type { Instance } from "../lifecycle/instance.ts";
import { type AgentIntent, type Hello, type HostMemory, type Intent, LINK_VERSION } from "../link/frames.ts";
import { Outbox } from "../link/outbox.ts";
import { checkEffect, checkFact, checkLimits } from "./invariants.ts";
import { Process } from "./process.ts";
import type { Stage } from "./stage.ts";

export const BOUNDS: Bounds = { starts: 2, setUps: 2, teardowns: 2 };
const RUN_BYTES: number = 100;

/** An agentd around the real fleet and outbox, with a journal that survives its crashes. */
export class Host {
  readonly name: string;
  readonly processes: Process[] = [];
  /** Effects that take time. They die with the daemon. */
  chores: (() => void)[] = [];
  fleet: Fleet | null;
  outbox = new Outbox();
  readonly #stage: Stage;
  readonly #memory: HostMemory;
  readonly #agents = new Map<string, AgentIntent>();
  readonly #instances = new Map<string, Instance>();
  #databaseId: string | null = null;
  /** Steps that nothing has waited for yet, and the way to put back the lines that they read. */
  #unwritten: Changes[] = [];
  #unread: (() => void)[] = [];
  #lingering = false;

  constructor(stage: Stage, name: string) {
    this.#stage = stage;
    this.name = name;
    this.fleet = new Fleet({ databaseId: null, agents: [], instances: [] }, BOUNDS);
    const budgetBytes = stage.chance.pick([null, null, 1.5 * RUN_BYTES, 2.5 * RUN_BYTES]);
    const swap = { swapTotalBytes: 0, swapUsedBytes: 0 };
    this.#memory = { totalBytes: 1e10, availableBytes: 1e10, ...swap, stallPercent: null, budgetBytes };
  }

  hello(fleet: Fleet): Hello {
    const databaseId = this.#unwritten.at(-1)?.databaseId ?? this.#databaseId;
    const identity = { linkVersion: LINK_VERSION, version: "0", homeId: this.name, databaseId };
    const machine = { containment: "none", memoryKind: "pss" as const, platform: "none", labels: {} };
    return { ...identity, ...machine, acked: this.outbox.acked, applied: fleet.applied(), memory: this.#memory };
  }

  intend(intent: Intent): "ok" | "gap" {
    this.#stage.say(
      this.name,
      "hears",
      intent.type === "orders" ? [intent.assignment.address, intent.orders] : intent.type,
    );
    const result = this.fleet?.intend(intent, this.#stage.now) ?? "ok";
    this.#commit();
    return result;
  }

  observe(address: string, observation: Observation): void {
    this.#observe(address, observation);
    this.#commit();
  }

  readFrom(process: Process, lines: number): void {
    const read = process.stdout.splice(0, lines);
    this.#unread.unshift(() => process.stdout.unshift(...read));
    for (const observation of read) this.#observe(process.address, observation);
    this.#commit();
  }

  tick(): void {
    if ((this.fleet?.nextDeadline() ?? Number.POSITIVE_INFINITY) > this.#stage.now.mono) return;
    this.fleet?.tick(this.#stage.now);
    this.#commit();
  }

  sample(): void {
    const footprint = { processes: 1, threads: 1, pssBytes: RUN_BYTES, swapBytes: 0, sideProcesses: [] };
    const samples = this.processes.map(({ address, generation }) => ({ address, generation, ...footprint }));
    this.fleet?.measure(this.#memory, samples);
    this.#commit();
  }

  crash(): void {
    this.#stage.say(this.name, "is killed");
    this.fleet = null;
    this.chores = [];
    this.#lingering = false;
    this.#unwritten = [];
    for (const putBack of this.#unread.splice(0)) putBack();
  }

  restart(): void {
    this.#stage.say(this.name, "restarts");
    const saved = {
      databaseId: this.#databaseId,
      agents: [...this.#agents.values()],
      instances: [...this.#instances.values()],
    };
    this.fleet = new Fleet({ ...saved, instances: JSON.parse(JSON.stringify(saved.instances)) }, BOUNDS);
    for (const { address, runs } of saved.instances) {
      for (const { generation } of runs) {
        const adopted = this.#find(address, generation) && !this.#stage.fault(10);
        if (!adopted) this.#observe(address, { type: "lost", generation, why: "not adopted" });
      }
    }
    this.fleet.recover(this.#stage.now);
    this.#commit();
  }

  #observe(address: string, observation: Observation): void {
    this.#stage.say(this.name, `sees ${address}`, observation);
    this.fleet?.observe(address, observation, this.#stage.now);
  }

  /** As the engine does, it writes only if there is an effect or someone waits, and otherwise a little later. */
  #commit(due: boolean = false): void {
    if (!this.fleet) return;
    const changes = this.fleet.drain(this.#stage.now, due);
    const { facts, effects } = changes;
    const awaited = !due && facts.some(isAwaited);
    this.#unwritten.push(changes);
    if (awaited) this.#unwritten.push(this.fleet.drain(this.#stage.now, true));
    if (due || awaited || effects.length > 0) this.#write();
    if (!due && !awaited) this.#linger();
    for (const fact of facts) checkFact(this.#stage, this, fact);
    for (const { address, effect } of effects) this.#run(address, effect);
    if (effects.length > 0) checkLimits(this.#stage, this.fleet, BOUNDS);
  }

  #linger(): void {
    if (this.#lingering) return;
    this.#lingering = true;
    this.chores.push(() => {
      this.#lingering = false;
      this.#commit(true);
    });
  }

  #write(): void {
    for (const { databaseId, agents, instances, facts } of this.#unwritten.splice(0)) {
      this.#databaseId = databaseId;
      for (const [name, agent] of agents) agent ? this.#agents.set(name, agent) : this.#agents.delete(name);
      for (const [address, now] of instances) now ? this.#instances.set(address, now) : this.#instances.delete(address);
      if (facts.length > 0) this.outbox.add(facts);
    }
    this.#unread = [];
  }

  #run(address: string, effect: Effect): void {
    const process = "generation" in effect ? this.#find(address, effect.generation) : undefined;
    this.#stage.say(this.name, `does ${address}`, effect.type === "start" ? `start ${effect.generation}` : effect);
    checkEffect(this.#stage, this, address, effect, process);
    const later = (observe: () => Observation): number => this.chores.push(() => this.observe(address, observe()));
    if (effect.type === "tell") process?.stdin.push(effect.command);
    else if (effect.type === "start") this.#spawn(address, effect);
    else if (effect.type === "stop") {
      if (process) process.alive = false;
      later(() => this.#verify(effect.generation, process));
    } else if (effect.type === "flush") {
      later(() => {
        if (process) this.readFrom(process, Number.POSITIVE_INFINITY);
        return { type: "flushed", generation: effect.generation, fence: effect.fence, sideProcesses: [] };
      });
    } else if (effect.type === "reap") {
      later(() => ({
        type: "reaped",
        ticket: effect.ticket,
        report: { ended: [], spared: [], note: null },
        sideProcesses: [],
      }));
    }
  }

  #spawn(address: string, { generation, launch }: Extract<Effect, { type: "start" }>): void {
    const process = new Process(this.#stage, address, generation, launch);
    process.stdout.push({ type: "spawned", generation, pid: generation, workspace: null, tokenHash: "" });
    this.processes.push(process);
  }

  #verify(generation: number, process: Process | undefined): Observation {
    if (process) this.readFrom(process, Number.POSITIVE_INFINITY);
    if (this.#stage.fault(10)) return { type: "stopFailed", generation, error: "a survivor" };
    if (process && this.processes.includes(process)) this.processes.splice(this.processes.indexOf(process), 1);
    const unread = process?.launch.mail
      ? !process.ready
      : (process?.stdin.some(({ type }) => type === "deliver") ?? false);
    const freed = { processes: 1, threads: 1, pssBytes: RUN_BYTES, swapBytes: 0 };
    return { type: "stopped", generation, freed, unread, stderr: "", sideProcesses: [] };
  }

  #find(address: string, generation: number): Process | undefined {
    return this.processes.find((process) => process.address === address && process.generation === generation);
  }
}
