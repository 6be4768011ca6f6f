import { randomUUID } from "node:crypto";
import type { Fact, FactBody, Status } from "@torpor/core/lifecycle/facts";
import type { Order, Outcome } from "@torpor/core/lifecycle/orders";
import { GiB } from "@torpor/core/limits";
import {
  type AgentIntent,
  type Ask,
  type Assignment,
  type Down,
  type Hello,
  type HostMemory,
  LINK_VERSION,
  type Orders,
  type Signal,
} from "@torpor/core/link/frames";
import { vi } from "vitest";
import type { HostCaller } from "../auth/caller.ts";
import { heldLinks } from "../link/held.ts";
import type { Plane } from "../plane.ts";
import { appRouter } from "../router.ts";

export const COLD: Status = {
  state: "cold",
  reason: null,
  since: 0,
  generation: 0,
  applied: 0,
  error: null,
  blockers: [],
  waiting: null,
  retiring: null,
  idleSince: null,
  suspendsAt: null,
  failures: 0,
  retryAt: null,
  limitedUntil: null,
  timerAt: null,
  pid: null,
  sideProcesses: [],
  session: null,
  workspace: null,
  startMs: null,
  usage: { inputTokens: 0, outputTokens: 0, costUsd: null },
  traits: { version: null, auth: null, mcpServers: null },
};

export const PATIENTLY: { timeout: number; interval: number } = { timeout: 30_000, interval: 5 };

type OrderOf<Type extends Order["type"]> = Extract<Order, { type: Type }>;

/** The host's end of a link, with no machine behind it: it keeps what it is told, and says what a test has it say. */
export class ScriptedHost {
  readonly name: string;
  /** The server that it connects to. */
  plane: Plane;
  homeId: string = randomUUID();
  databaseId: string | null = null;
  acked = 0;
  memory: HostMemory = {
    totalBytes: 16 * GiB,
    availableBytes: 8 * GiB,
    swapTotalBytes: 0,
    swapUsedBytes: 0,
    stallPercent: null,
    budgetBytes: null,
  };
  readonly frames: Down[] = [];
  readonly agents: Map<string, AgentIntent> = new Map();
  readonly instances: Map<string, { assignment: Assignment; orders: Order[] }> = new Map();
  /** How the last link ended: with the server's error, or `null`. */
  ended: Promise<Error | null> = Promise.resolve(null);
  /** Answers asks. With `undefined` the host stays silent. */
  answer: (ask: Ask) => unknown = (ask) =>
    ask.type === "probe" ? { lacks: [], version: null } : { sample: null, tree: [] };
  /** Stands in for a socket, which reads a pong every heartbeat. */
  bytesRead: () => number = () => performance.now();
  #link = new AbortController();
  #reports: Promise<unknown> = Promise.resolve();

  constructor(plane: Plane, name: string) {
    this.plane = plane;
    this.name = name;
  }

  get api(): ReturnType<typeof appRouter.createCaller>["link"] {
    const caller: HostCaller = { kind: "host", host: this.name, actor: `host:${this.name}`, source: "host" };
    const context = {
      plane: this.plane,
      caller,
      server: { url: "http://127.0.0.1", stop() {} },
      bytesRead: () => this.bytesRead(),
    };
    return appRouter.createCaller(context, { signal: this.#link.signal }).link;
  }

  /** Resolves with the snapshot. */
  async connect(changes: Partial<Hello> = {}): Promise<Down> {
    this.#link = new AbortController();
    const applied = [...this.instances.values()].map(({ assignment: { address, epoch }, orders }) => ({
      address,
      epoch,
      seq: orders.at(-1)?.seq ?? 0,
    }));
    const { homeId, databaseId, acked, memory } = this;
    const about = { version: "test", containment: "cgroup", memoryKind: "pss", platform: "linux", labels: {} } as const;
    const hello = { linkVersion: LINK_VERSION, ...about, homeId, databaseId, acked, applied, memory, ...changes };
    const frames = await this.api.connect(hello);
    return new Promise((resolve, reject) => {
      const listen = async (): Promise<null> => {
        for await (const frame of frames) resolve(this.#take(frame));
        return null;
      };
      this.ended = listen().catch((error: Error) => {
        reject(error);
        return error;
      });
    });
  }

  /** Resolves once the control plane has recorded that it is gone. */
  async disconnect(): Promise<void> {
    const own = [...heldLinks(this.plane.bus).partings].filter(([{ host }]) => host === this.name);
    this.#link.abort();
    await Promise.all([this.ended, ...own.map(([, parting]) => parting)]);
  }

  /** As if its home had been deleted. */
  wipe(): void {
    Object.assign(this, { homeId: randomUUID(), databaseId: null, acked: 0 });
    this.instances.clear();
  }

  ordersOf<Type extends Order["type"]>(address: string, type: Type): OrderOf<Type>[] {
    return (this.instances.get(address)?.orders ?? []).filter((order): order is OrderOf<Type> => order.type === type);
  }

  /** Waits for an instance's `nth` order of a type. */
  order<Type extends Order["type"]>(address: string, type: Type, nth = 1): Promise<OrderOf<Type>> {
    return vi.waitUntil(() => this.ordersOf(address, type)[nth - 1], PATIENTLY);
  }

  assignment(address: string): Promise<Assignment> {
    return vi.waitUntil(() => this.instances.get(address)?.assignment, PATIENTLY);
  }

  /** Sends one entry about an instance that it has been given. */
  async report(address: string, ...bodies: FactBody[]): Promise<void> {
    const { epoch } = await this.assignment(address);
    await this.reportFacts(bodies.map((body) => ({ address, epoch, at: this.plane.now(), ...body })));
  }

  async reportFacts(facts: Fact[]): Promise<void> {
    const sent = this.#reports.then(async () => {
      this.acked = (await this.api.report({ entries: [{ seq: this.acked + 1, facts }] })).acked;
    });
    this.#reports = sent.catch(() => {});
    await sent;
  }

  status(address: string, status: Partial<Status>): Promise<void> {
    return this.report(address, { type: "status", status: { ...COLD, ...status } });
  }

  /** Says how far the `nth` message of an instance has got. */
  async handle(
    address: string,
    nth: number,
    fact: Partial<Extract<FactBody, { type: "message" }>> = {},
  ): Promise<void> {
    const { seq, mail } = await this.order(address, "message", nth);
    const answer = { status: "answered", generation: 1, output: null, error: null, toolCalls: 0 } as const;
    await this.report(address, { type: "message", id: mail.id, seq, ...answer, ...fact });
  }

  async conclude(address: string, type: Order["type"], outcome: Outcome = { result: "done" }, nth = 1): Promise<void> {
    await this.report(address, { type: "outcome", seq: (await this.order(address, type, nth)).seq, outcome });
  }

  signal(...signals: Signal[]): Promise<unknown> {
    return this.api.signal(signals);
  }

  #take(frame: Down): Down {
    this.frames.push(frame);
    if (frame.type === "snapshot") {
      Object.assign(this, { databaseId: frame.databaseId, acked: frame.acked });
      const kept = new Set(frame.instances.map(({ assignment }) => assignment.address));
      for (const address of this.instances.keys()) if (!kept.has(address)) this.instances.delete(address);
      for (const agent of frame.agents) this.agents.set(agent.spec.name, agent);
      for (const orders of frame.instances) this.#obey(orders);
    }
    if (frame.type === "agent") this.agents.set(frame.agent.spec.name, frame.agent);
    if (frame.type === "orders") this.#obey(frame);
    if (frame.type === "dismiss") this.instances.delete(frame.address);
    const value = frame.type === "ask" ? this.answer(frame.ask) : undefined;
    if (frame.type === "ask" && value !== undefined)
      void this.signal({ type: "answer", id: frame.id, value, error: null });
    return frame;
  }

  /** Stricter than a real host, which would skip a repeat or reconnect over a gap. */
  #obey({ assignment, after, orders }: Orders): void {
    const known = this.instances.get(assignment.address);
    const held = known?.assignment.epoch === assignment.epoch ? known.orders : [];
    const applied = held.at(-1)?.seq ?? 0;
    if (!this.agents.has(assignment.agent)) throw new Error(`${assignment.address} came before its agent.`);
    if (after > applied || orders.some(({ seq }) => seq <= applied))
      throw new Error(`${assignment.address}: a gap or a repeat.`);
    this.instances.set(assignment.address, { assignment, orders: [...held, ...orders] });
  }
}
