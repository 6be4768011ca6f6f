import type { Database } from "@torpor/db/database";
import type { Caller } from "../auth/caller.ts";
import type { Bus } from "../bus/bus.ts";
import { changed, type List } from "../bus/topics.ts";
import { agentsChanged, nudgeHosts } from "../link/topics.ts";
import { settled } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { announceable } from "./claim.ts";
import { type NewEvent, recordEvents } from "./record.ts";

/** One transaction, with the events that it will record and the news that goes out once it has committed. */
export class Act {
  readonly tx: Database;
  readonly now: number;
  readonly actor: string;
  readonly events: NewEvent[] = [];
  /** Instances that look different, and those of them whose hosts have something new to hear. */
  readonly addresses = new Set<string>();
  readonly instructed: { address: string; host: string | null }[] = [];
  readonly agents = new Set<string>();
  readonly hosts = new Set<string>();
  readonly lists = new Set<List>();
  /** What someone may be waiting for: the ids of messages and leases, and the keys of orders. */
  readonly settled: string[] = [];
  /** Run first, once it has committed. */
  readonly afterwards: ((bus: Bus) => void)[] = [];

  constructor(tx: Database, now: number, actor: string) {
    this.tx = tx;
    this.now = now;
    this.actor = actor;
  }

  record(event: Omit<NewEvent, "at" | "actor"> & Partial<NewEvent>): void {
    this.events.push({ at: this.now, actor: this.actor, ...event });
    this.lists.add("events");
  }

  instruct({ address, host }: { address: string; host: string | null }): void {
    this.addresses.add(address);
    this.instructed.push({ address, host });
  }
}

/** Changes something and records its events in one transaction, then tells whoever is listening. */
export async function transact<Result>(
  plane: Plane,
  { actor }: Pick<Caller, "actor">,
  work: (act: Act) => Promise<Result>,
): Promise<Result> {
  const { act, result } = await plane.db.transaction(async (tx) => {
    const act = new Act(tx, plane.now(), actor);
    const result = await work(act);
    await recordEvents(tx, act.events);
    return { act, result };
  });
  for (const follow of act.afterwards) follow(plane.bus);
  if (act.settled.length > 0) plane.bus.publish(settled, act.settled);
  if (act.events.some(({ critical, announce }) => critical || announce)) plane.bus.publish(announceable, null);
  if (act.agents.size > 0) plane.bus.publish(agentsChanged, [...act.agents]);
  nudgeHosts(plane.bus, act.instructed);
  const change = {
    addresses: [...act.addresses],
    agents: [...act.agents],
    hosts: [...act.hosts],
    lists: [...act.lists],
  };
  if (Object.values(change).some((part) => part.length > 0)) plane.bus.publish(changed, change);
  return result;
}
