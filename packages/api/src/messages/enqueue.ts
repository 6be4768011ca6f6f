import { setImmediate as nextTurn } from "node:timers/promises";
import { type Refusal, Turnstile } from "@torpor/core/gateway/admit";
import { whyQueued } from "@torpor/core/gateway/waiting";
import { MiB } from "@torpor/core/limits";
import { inBatches } from "../batches.ts";
import { changed } from "../bus/topics.ts";
import type { Committed } from "../link/feed.ts";
import { heldLinks } from "../link/held.ts";
import { nudgeHosts } from "../link/topics.ts";
import { type Plane, perPlane } from "../plane.ts";
import type { Draft } from "./draft.ts";
import { mailOrder } from "./mail.ts";
import { Presumptions } from "./presume.ts";
import { readStandings, type Standing } from "./read-load.ts";
import { type Admitted, type Inbox, storeMessages } from "./store.ts";

const BATCH_MESSAGES = 256;
const BATCH_BYTES = 4 * MiB;
/** In a larger batch the messages share their syncs anyway, and a frame more for each would only cost. */
const FEW_MESSAGES = 4;

export type Verdict =
  | { type: "stored"; waiting: string; at: number }
  | ({ type: "refused" } & Refusal)
  /** Its key was used before; its agent has changed; its instance has to be made first; or that is closed. */
  | { type: "repeated" | "outdated" | "homeless" | "closed" };

/** Admits and commits a message, along with whichever others are being sent. It holds no lock between statements. */
export const enqueuerOf: (plane: Plane) => (draft: Draft) => Promise<Verdict> = perPlane((plane) => {
  const presumptions = new Presumptions(plane);
  return inBatches(
    (drafts: Draft[]) => enqueue(plane, presumptions, drafts),
    ({ payload }) => 1 / BATCH_MESSAGES + payload.length / BATCH_BYTES,
  );
});

async function enqueue(plane: Plane, presumptions: Presumptions, drafts: Draft[]): Promise<Verdict[]> {
  // After the first, a round is lost only when another has committed, so the servers together always make progress.
  for (let presumed = presumptions.standings(drafts); ; presumed = null) {
    const now = plane.now();
    const { rejections, admitted } = admit(drafts, presumed ?? (await readStandings(plane.db, drafts, now)), now);
    if (presumed && admitted.length < drafts.length) continue;

    await announce(plane, admitted);
    const inboxes = admitted.length > 0 ? await storeMessages(plane.db, admitted, now) : new Map<string, Inbox>();
    if (!inboxes) continue;
    presumptions.noteStored(admitted);
    if (admitted.length > 0) await dispatch(plane, admitted, inboxes);
    return drafts.map((draft) => {
      const inbox = inboxes.get(draft.address) as Inbox;
      return (
        rejections.get(draft) ?? {
          type: "stored",
          waiting: whyQueued(inbox),
          at: now,
        }
      );
    });
  }
}

/**
 * Only delivery has to wait for the commit. Meanwhile a cold instance can start, and a host can sync its journal.
 * The longer job leaves first: a start goes ahead of the statement, and a sync follows it.
 */
async function announce({ links }: Plane, admitted: Admitted[]): Promise<void> {
  const expect = ({ draft, standing: { host, connection } }: Admitted): void => {
    if (host !== null && connection !== null) links.expect(host, draft.address, "message", draft.id);
  };
  const firsts = admitted.filter(({ standing, seq }) => seq === standing.seq + 1);
  for (const first of firsts) {
    if (first.standing.cold) expect(first);
    else if (admitted.length <= FEW_MESSAGES) setImmediate(expect, first);
  }
  if (firsts.some(({ standing }) => standing.cold)) await nextTurn();
}

function admit(
  drafts: Draft[],
  standings: Standing[],
  now: number,
): { rejections: Map<Draft, Verdict>; admitted: Admitted[] } {
  const turnstile = new Turnstile();
  const rejections = new Map<Draft, Verdict>();
  const admitted = new Map<string, Admitted>();
  const seqs = new Map<string, number>();

  function judge(draft: Draft, standing: Standing | undefined): Verdict | null {
    if (standing?.revision !== draft.revision) return { type: "outdated" };
    if (standing.known || admitted.has(draft.id)) return { type: "repeated" };
    if (standing.closed) return { type: "closed" };
    const refusal = turnstile.admit(draft.gateway, draft, standing, now);
    if (refusal) return { type: "refused", ...refusal };
    if (standing.epoch === null) return { type: "homeless" };

    const seq = (seqs.get(draft.address) ?? standing.seq) + 1;
    seqs.set(draft.address, seq);
    admitted.set(draft.id, { draft, standing, seq });
    return null;
  }

  for (const [index, draft] of drafts.entries()) {
    const rejection = judge(draft, standings[index]);
    if (rejection) rejections.set(draft, rejection);
  }
  return { rejections, admitted: [...admitted.values()] };
}

/** Orders go straight down a link that this server holds. Any other server is told to read the tables. */
async function dispatch({ bus }: Plane, admitted: Admitted[], inboxes: Map<string, Inbox>): Promise<void> {
  const committed = new Map<string, Committed>();
  for (const { draft, standing, seq } of admitted) {
    const { address, revision } = draft;
    const mail = committed.get(address) ?? { address, revision, epoch: standing.epoch ?? 0, orders: [] };
    mail.orders.push(mailOrder(draft, seq));
    committed.set(address, mail);
  }
  const elsewhere = [...inboxes.values()].filter(({ address, host, connection }) => {
    const link = heldLinks(bus).connections.get(host ?? "");
    const mail = committed.get(address);
    if (!mail || link?.id !== connection) return true;
    link.offer(mail);
    return false;
  });
  nudgeHosts(bus, elsewhere);
  // The agents get their messages before the senders get their receipts.
  await nextTurn();
  bus.publish(changed, { addresses: [...inboxes.keys()], lists: ["messages", "events"] });
}
