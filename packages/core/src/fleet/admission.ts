import prettyBytes from "pretty-bytes";
import type { View } from "../lifecycle/draft.ts";
import { isInTurn } from "../lifecycle/instance.ts";
import type { Input } from "../lifecycle/step.ts";
import type { Ledger } from "./ledger.ts";
import { canYield, isLeaving, leastRecentlyUsed } from "./victims.ts";

/** How much may be under way at once on a host, so that a restart or an overdue fleet causes no storm. */
export interface Bounds {
  starts: number;
  /** First starts that make a worktree. They can take minutes, so they hold up no other start. */
  setUps: number;
  teardowns: number;
}

export const DEFAULT_BOUNDS: Bounds = { starts: 8, setUps: 4, teardowns: 8 };

export interface Move {
  address: string;
  input: Input;
}

/**
 * Answers the instances' wants, oldest first, and asks idle ones to make room. `views` are all that have a run
 * or a want. Apply the moves and ask again, until there are none.
 */
export function planAdmission(views: View[], ledger: Ledger, bounds: Bounds): Move[] {
  const round = new Round(views, ledger, bounds);
  const waiters = views.flatMap((view) => (view.instance.want ? [{ view, ...view.instance.want }] : []));
  waiters.sort((a, b) => Number(a.standby) - Number(b.standby) || a.since - b.since);
  for (const { view } of waiters) round.serve(view);
  round.relievePressure();
  return round.moves;
}

/** What one agent uses of its own limits on this host. */
interface Share {
  instances: number;
  leaving: number;
  answering: number;
}

class Round {
  readonly moves: Move[] = [];
  readonly #ledger: Ledger;
  readonly #bounds: Bounds;
  readonly #warm: View[];
  readonly #used: Bounds = { starts: 0, setUps: 0, teardowns: 0 };
  readonly #shares = new Map<string, Share>();
  readonly #moved = new Set<View>();
  #room: number;
  /** Memory that teardowns under way will give back. */
  #returning = 0;
  #working = false;
  #memoryHeld = false;

  constructor(views: View[], ledger: Ledger, bounds: Bounds) {
    this.#ledger = ledger;
    this.#bounds = bounds;
    this.#warm = views.filter(({ instance }) => instance.runs.length > 0);
    this.#room = ledger.room(this.#warm.map(({ instance }) => instance));
    for (const view of this.#warm) this.#count(view);
  }

  serve(view: View): void {
    const { want } = view.instance;
    if (!want || this.#moved.has(view)) return;
    const why = want.to === "retire" ? this.#retire() : want.to === "answer" ? this.#answer(view) : this.#start(view);
    if (why === null) this.#move(view, { type: "admitted" });
    else if (why !== want.held || want.speculative) this.#move(view, { type: "held", why });
  }

  relievePressure(): void {
    const stalled = this.#ledger.takeStall() && this.#returning === 0;
    this.#shed(stalled ? Math.max(0, this.#room) + 1 : 0, null);
  }

  #count(view: View): void {
    const { instance } = view;
    const share = this.#share(view);
    share.instances += 1;
    if (isLeaving(view)) this.#countLeaving(view);
    for (const run of instance.runs) {
      const { phase } = run;
      // Waiting for a person frees the slot.
      const busy = instance.approvals.length === 0 && phase.name !== "stopping";
      if (busy && run.request) share.answering += 1;
      if (phase.name === "starting") this.#used[makesWorktree(view) ? "setUps" : "starts"] += 1;
      if (phase.name === "fenced" || (phase.name === "stopping" && phase.safe && !phase.stuck))
        this.#used.teardowns += 1;
      if (phase.name === "starting" || (busy && isInTurn(run))) this.#working = true;
    }
  }

  #countLeaving(view: View): void {
    this.#share(view).leaving += 1;
    this.#returning += this.#ledger.bytesOf(view.instance);
    this.#working = true;
  }

  #retire(): string | null {
    if (this.#used.teardowns >= this.#bounds.teardowns) return "Other instances are being suspended.";
    this.#used.teardowns += 1;
    return null;
  }

  #answer(view: View): string | null {
    const why = this.#lacksSlot(view);
    if (why) return why;
    this.#share(view).answering += 1;
    this.#working = true;
    return null;
  }

  #start(view: View): string | null {
    const oneshot = view.policy.residency === "oneshot";
    const kind = makesWorktree(view) ? "setUps" : "starts";
    const why = (oneshot ? this.#lacksSlot(view) : this.#lacksSeat(view)) ?? this.#lacksMemory(view);
    if (why) return why;
    if (this.#used[kind] >= this.#bounds[kind]) return "Other instances on its host are starting.";
    this.#used[kind] += 1;
    this.#share(view)[oneshot ? "answering" : "instances"] += 1;
    this.#room -= this.#ledger.bytesOf(view.instance);
    this.#working = true;
    return null;
  }

  #lacksSlot(view: View): string | null {
    const limit = view.agent.spec.gateway.maxConcurrent;
    if (limit === null || this.#share(view).answering < limit) return null;
    return `${view.instance.agent} is answering ${limit} at once, which is its max_concurrent.`;
  }

  #lacksSeat(view: View): string | null {
    const { instance, policy } = view;
    const share = this.#share(view);
    if (policy.maxInstances === null || share.instances < policy.maxInstances) return null;
    if (!instance.want?.speculative && !instance.want?.standby) {
      const sibling = (other: View): boolean => other.instance.agent === instance.agent;
      const victim = share.leaving === 0 ? this.#victim(view, sibling) : undefined;
      if (victim) this.#evict(victim, "evicted");
      // The seat that is being vacated is this waiter's.
      share.leaving = Math.max(0, share.leaving - 1);
    }
    return `${instance.agent} has ${policy.maxInstances} instances up, which is its max_instances.`;
  }

  #lacksMemory(view: View): string | null {
    const needed = this.#ledger.bytesOf(view.instance);
    if (needed <= this.#room && !this.#memoryHeld) return null;
    if (!view.instance.want?.speculative && !this.#memoryHeld) {
      this.#shed(needed, view);
      // With nothing at work, waiting would free nothing.
      if (!this.#working) return null;
      // A small newcomer must not keep taking the room that this one waits for.
      this.#memoryHeld = true;
    }
    const need = needed > 0 ? `, and it needs about ${prettyBytes(needed, { binary: true })}` : "";
    return `Its host is short of memory${need}.`;
  }

  #shed(needed: number, waiter: View | null): void {
    while (this.#room + this.#returning < needed) {
      const victim = this.#victim(waiter, ({ policy }) => policy.residency === "on-demand");
      if (!victim) return;
      // Demand calls off `pressure`, so one that has mail of its own gives up its turn as an eviction.
      this.#evict(victim, victim.instance.want ? "evicted" : "pressure");
    }
  }

  #victim(waiter: View | null, which: (view: View) => boolean): View | undefined {
    return leastRecentlyUsed(
      this.#warm.filter((view) => !this.#moved.has(view) && which(view) && canYield(view, waiter)),
    );
  }

  #evict(victim: View, reason: "evicted" | "pressure"): void {
    this.#move(victim, { type: "yield", reason });
    this.#countLeaving(victim);
  }

  #move(view: View, input: Input): void {
    this.#moved.add(view);
    this.moves.push({ address: view.instance.address, input });
  }

  #share({ instance }: View): Share {
    const share = this.#shares.get(instance.agent) ?? { instances: 0, leaving: 0, answering: 0 };
    this.#shares.set(instance.agent, share);
    return share;
  }
}

function makesWorktree({ instance, agent }: View): boolean {
  return agent.spec.workspace !== null && instance.workspace === null;
}
