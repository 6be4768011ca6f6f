import { days } from "../time.ts";
import type { Instance } from "../views.ts";

/** Something that needs a person, other than an approval. */
export interface Concern {
  kind: "failure" | "interrupted" | "held" | "leaking" | "unreachable";
  address: string | null;
  host: string | null;
  detail: string;
  since: string;
  messageId: string | null;
}

/** Torpor can't tell a forgotten dev server from a long job, so after this long it asks. */
export const OVERDUE_MS: number = days(1);

type Seen = Pick<
  Instance,
  "address" | "host" | "residency" | "state" | "since" | "error" | "blockers" | "sideProcesses"
>;

export function concernsOf(instance: Seen, now: number): Concern[] {
  const { address, host, error } = instance;
  const overdue = <Item extends { since: string }>(items: Item[]): Item[] =>
    items.filter(({ since }) => now - Date.parse(since) > OVERDUE_MS).sort((a, b) => a.since.localeCompare(b.since));
  // An `always` agent stays up anyway, so nothing is holding it.
  const held = instance.state === "cold" || instance.residency === "always" ? [] : overdue(instance.blockers);
  const leaking = overdue(instance.sideProcesses);

  const concerns: Concern[] = [];
  const add = (kind: Concern["kind"], detail: string, since: string): void => {
    concerns.push({ kind, address, host, detail, since, messageId: null });
  };
  if (error !== null) add("failure", error, instance.since);
  if (held[0]) add("held", held.map(({ kind, detail }) => `${kind}: ${detail}`).join("; "), held[0].since);
  if (leaking[0])
    add("leaking", leaking.map(({ command, pid }) => `${command} (pid ${pid})`).join("; "), leaking[0].since);
  return concerns;
}
