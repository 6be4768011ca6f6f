import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import type { Changes, SavedFleet } from "@torpor/core/fleet/fleet";
import type { Instance } from "@torpor/core/lifecycle/instance";
import type { Mail } from "@torpor/core/lifecycle/words";
import type { AgentIntent } from "@torpor/core/link/frames";
import { Journal } from "../journal/journal.ts";
import type { InputLine } from "../runs/input.ts";
import type { RunOrigin, RunProgress } from "../runs/record.ts";
import type { Leftover } from "./holdings.ts";
import { HostPaths } from "./paths.ts";

export interface SavedRuns {
  runs: { origin: RunOrigin; progress: RunProgress; input: InputLine[] }[];
  leftovers: Leftover[];
}

/** Opens a home's journal. A new one gets a new id, which tells the control plane that the host has been wiped. */
export function openJournal(home: string, warn: (text: string) => void): Journal {
  const paths = new HostPaths(home);
  mkdirSync(paths.runs, { recursive: true, mode: 0o700 });
  const journal = new Journal(paths.journal, (error) =>
    warn(
      error
        ? `The journal can't be written, so nothing is started, delivered or ended until it can: ${error.message}`
        : "The journal can be written again.",
    ),
  );
  if (journal.get("home") === undefined) journal.set("home", randomBytes(8).toString("hex"));
  return journal;
}

/** Keeps the machine's state in the journal. Each waiting message has a key of its own, so it is written once. */
export class FleetStore {
  /** Each instance's queue as it was last saved, if that was not empty. */
  readonly #queues = new Map<string, Mail[]>();

  constructor(private readonly journal: Journal) {}

  get databaseId(): string | null {
    return (this.journal.get("database") as string | undefined) ?? null;
  }

  load(): SavedFleet {
    for (const [address, queue] of groupedUnder<Mail>(this.journal, "mail/")) {
      this.#queues.set(
        address,
        queue.sort((a, b) => a.seq - b.seq),
      );
    }
    return {
      databaseId: this.databaseId,
      agents: this.journal.under("agent/").map(([, agent]) => agent as AgentIntent),
      instances: this.journal
        .under("instance/")
        .map(([address, instance]) => ({ ...(instance as Instance), queue: this.#queues.get(address) ?? [] })),
    };
  }

  save({ databaseId, agents, instances }: Changes): void {
    if (databaseId !== this.databaseId) this.journal.set("database", databaseId);
    for (const [name, agent] of agents) {
      if (agent) this.journal.set(`agent/${name}`, agent);
      else this.journal.delete(`agent/${name}`);
    }
    for (const [address, instance] of instances) {
      if (instance) this.journal.set(`instance/${address}`, { ...instance, queue: undefined });
      else this.journal.delete(`instance/${address}`);
      this.#saveQueue(address, instance?.queue ?? []);
    }
  }

  #saveQueue(address: string, queue: Mail[]): void {
    const saved = this.#queues.get(address) ?? [];
    if (queue === saved) return;
    const gone = new Set(saved);
    const fresh = queue.filter((mail) => !gone.delete(mail));
    for (const { seq } of gone) this.journal.delete(`mail/${address}/${seq}`);
    for (const mail of fresh) this.journal.set(`mail/${address}/${mail.seq}`, mail);
    if (queue.length > 0) this.#queues.set(address, queue);
    else this.#queues.delete(address);
  }
}

export function loadRuns(journal: Journal): SavedRuns {
  const inputs = groupedUnder<InputLine>(journal, "input/");
  return {
    runs: journal.under("origin/").map(([key, origin]) => ({
      origin: origin as RunOrigin,
      progress: journal.get(`progress/${key}`) as RunProgress,
      input: (inputs.get(key) ?? []).sort((a, b) => a.start - b.start),
    })),
    leftovers: journal.under("leftover/").map(([, leftover]) => leftover as Leftover),
  };
}

/** The values at `<prefix><owner>/<number>`, by owner. */
function groupedUnder<Value>(journal: Journal, prefix: string): Map<string, Value[]> {
  const groups = new Map<string, Value[]>();
  for (const [key, value] of journal.under(prefix)) {
    const owner = key.slice(0, key.lastIndexOf("/"));
    if (!groups.has(owner)) groups.set(owner, []);
    groups.get(owner)?.push(value as Value);
  }
  return groups;
}
