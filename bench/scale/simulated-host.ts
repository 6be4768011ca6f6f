import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { Link } from "@torpor/agentd/link";
import { Uplink } from "@torpor/agentd/uplink";
import type { Endpoint } from "@torpor/client/endpoint";
import { Fleet } from "@torpor/core/fleet/fleet";
import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { Effect, Observation } from "@torpor/core/lifecycle/effects";
import { GiB, MiB } from "@torpor/core/limits";
import { type Down, HEARTBEAT_MS, type HostMemory, type Intent } from "@torpor/core/link/frames";
import type { Instant } from "@torpor/core/time";
import type { Engine } from "@torpor/host/engine/engine";
import type { Journal } from "@torpor/host/journal/journal";

const FOOTPRINT = { processes: 3, threads: 20, pssBytes: 160 * MiB, swapBytes: 0 };
const MEMORY: HostMemory = {
  totalBytes: 64 * GiB,
  availableBytes: 48 * GiB,
  swapTotalBytes: 0,
  swapUsedBytes: 0,
  stallPercent: 0,
  budgetBytes: null,
};

const now = (): Instant => ({ mono: performance.now(), wall: Date.now() });

/** agentd's real link, outbox and lifecycle, around agents that exist only here, answer at once and touch no disk. */
export class SimulatedHost {
  readonly fleet = new Fleet({ databaseId: null, agents: [], instances: [] });
  readonly homeId = randomUUID();
  databaseId: string | null = null;
  /** How many times it has been sent a snapshot. */
  connections = 0;
  readonly host = {
    surroundings: { home: tmpdir(), inherited: {}, binDir: null },
    processes: { kind: "simulated", memoryKind: "pss" },
    sampler: { memory: MEMORY, sample: () => this.sample() },
  };
  private readonly uplink: Uplink;
  private readonly link: Link;
  private readonly heartbeat = setInterval(() => this.sample(), HEARTBEAT_MS);

  constructor(
    endpoint: Endpoint,
    private readonly onDelivery: (address: string) => void,
  ) {
    const nothing = (): void => {};
    const journal = { under: () => [], get: nothing, set: nothing, delete: nothing, synced: setImmediate };
    this.uplink = new Uplink(journal as unknown as Journal);
    this.link = new Link(this as unknown as Engine, this.uplink, {
      endpoint,
      version: "bench",
      labels: {},
      log: nothing,
    });
    this.link.keep();
  }

  intend(intent: Intent): "ok" | "gap" {
    if (intent.type === "snapshot") this.connections++;
    const result = this.fleet.intend(intent, now());
    this.step();
    return result;
  }

  expect({ address, reason }: Extract<Down, { type: "expect" }>): void {
    this.fleet.observe(address, { type: "expected", reason }, now());
    this.step();
  }

  isEmpty(): boolean {
    return false;
  }

  close(): void {
    clearInterval(this.heartbeat);
    this.link.close();
  }

  private sample(): void {
    const instances = [...this.fleet.instances()].flatMap(({ address, runs }) =>
      runs.map(({ generation }) => ({ ...FOOTPRINT, address, generation, sideProcesses: [] })),
    );
    this.fleet.measure(MEMORY, instances);
    this.fleet.tick(now());
    this.step();
    this.link.signal({ type: "sample", memory: MEMORY, instances });
  }

  private step(): void {
    const facts = [];
    for (let busy = true; busy; ) {
      const changes = this.fleet.drain(now());
      this.databaseId = changes.databaseId ?? this.databaseId;
      facts.push(...changes.facts);
      for (const { address, effect } of changes.effects) {
        if (effect.type === "tell" && effect.command.type === "deliver") this.onDelivery(address);
        for (const observation of outcomeOf(effect)) this.fleet.observe(address, observation, now());
      }
      busy = changes.effects.length > 0;
    }
    this.uplink.record(facts, true);
  }
}

function outcomeOf(effect: Effect): Observation[] {
  if (!("generation" in effect)) return [];
  const { generation } = effect;
  const report = (report: DriverReport): Observation => ({ type: "report", generation, report });
  switch (effect.type) {
    case "start":
      return [
        { type: "spawned", generation, pid: 1, workspace: null, tokenHash: randomUUID() },
        report({ type: "ready" }),
      ];
    case "flush":
      return [{ type: "flushed", generation, fence: effect.fence, sideProcesses: [] }];
    case "stop":
      return [{ type: "stopped", generation, freed: FOOTPRINT, unread: false, stderr: "", sideProcesses: [] }];
    case "tell": {
      const { command } = effect;
      if (command.type === "prove") return [report({ type: "quiescent", fence: command.fence })];
      if (command.type !== "deliver") return [];
      return [report({ type: "answered", seq: command.mail.seq, status: "answered", output: "done", error: null })];
    }
  }
}
