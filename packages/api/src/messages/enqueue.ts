import { type Refusal, Turnstile } from "@torpor/core/gateway/admit";
import { MiB } from "@torpor/core/limits";
import { inBatches } from "../batches.ts";
import { changed } from "../bus/topics.ts";
import type { Committed } from "../link/feed.ts";
import { heldLinks } from "../link/held.ts";
import { nudgeHosts } from "../link/topics.ts";
import { type Plane, perPlane } from "../plane.ts";
import type { Draft } from "./draft.ts";
import { mailOrder } from "./mail.ts";
import { readStandings, type Standing } from "./read-load.ts";
import { type Admitted, storeMessages } from "./store.ts";

const BATCH_MESSAGES = 256;
const BATCH_BYTES = 4 * MiB;

export type Verdict =
  | { type: "stored"; standing: Standing; at: number }
  | ({ type: "refused" } & Refusal)
  /** Its key was used before; its agent has changed; its instance has to be made first; or that is closed. */
  | { type: "repeated" | "outdated" | "homeless" | "closed" };

/** Admits and commits a message, along with whichever others are being sent. It holds no lock between statements. */
export const enqueuerOf: (plane: Plane) => (draft: Draft) => Promise<Verdict> = perPlane((plane) =>
  inBatches(
    (drafts: Draft[]) => enqueue(plane, drafts),
    ({ payload }) => 1 / BATCH_MESSAGES + payload.length / BATCH_BYTES,
  ),
);

async function enqueue(plane: Plane, drafts: Draft[]): Promise<Verdict[]> {
  // A round is lost only when another has committed, so the servers together always make progress.
  while (true) {
    const now = plane.now();
    const { verdicts, admitted } = admit(drafts, await readStandings(plane.db, drafts, now), now);
    if (admitted.length === 0) return verdicts;

    // Only delivery has to wait for the commit. A cold instance can start meanwhile.
    for (const { draft, standing, seq } of admitted) {
      const cold = (standing.status?.state ?? "cold") === "cold" && seq === standing.seq + 1;
      if (cold && standing.host !== null && standing.reachable)
        plane.links.expect(standing.host, draft.address, "message");
    }
    if (!(await storeMessages(plane.db, admitted, now))) continue;
    dispatch(plane, admitted);
    return verdicts;
  }
}

function admit(drafts: Draft[], standings: Standing[], now: number): { verdicts: Verdict[]; admitted: Admitted[] } {
  const turnstile = new Turnstile();
  const admitted = new Map<string, Admitted>();
  const seqs = new Map<string, number>();
  const verdicts = drafts.map((draft, index): Verdict => {
    const standing = standings[index];
    if (standing?.revision !== draft.revision) return { type: "outdated" };
    if (standing.known || admitted.has(draft.id)) return { type: "repeated" };
    if (standing.closed) return { type: "closed" };
    const refusal = turnstile.admit(draft.gateway, draft, standing, now);
    if (refusal) return { type: "refused", ...refusal };
    if (standing.epoch === null) return { type: "homeless" };

    const seq = (seqs.get(draft.address) ?? standing.seq) + 1;
    seqs.set(draft.address, seq);
    admitted.set(draft.id, { draft, standing, seq });
    return { type: "stored", standing, at: now };
  });
  return { verdicts, admitted: [...admitted.values()] };
}

/** Orders go straight down a link that this server holds. Any other server is told to read the tables. */
function dispatch({ bus }: Plane, admitted: Admitted[]): void {
  const inboxes = new Map<string, Committed & Pick<Standing, "host" | "connection">>();
  for (const { draft, standing, seq } of admitted) {
    const { address, revision } = draft;
    const { host, connection, epoch } = standing;
    const inbox = inboxes.get(address) ?? { address, revision, host, connection, epoch: epoch ?? 0, orders: [] };
    inbox.orders.push(mailOrder({ ...draft, seq }));
    inboxes.set(address, inbox);
  }
  const elsewhere = [...inboxes.values()].filter((inbox) => {
    const link = heldLinks(bus).connections.get(inbox.host ?? "");
    if (!link || link.id !== inbox.connection) return true;
    link.offer(inbox);
    return false;
  });
  nudgeHosts(bus, elsewhere);
  bus.publish(changed, { addresses: [...inboxes.keys()], lists: ["messages", "events"] });
}
