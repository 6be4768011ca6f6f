import { type Hello, LINK_VERSION } from "./frames.ts";

/** What the database remembers of a host. */
export interface KnownHost {
  /** The id that this host's snapshots carry. Give it a new one on `restored`, so that a lost reset is repeated. */
  databaseId: string;
  homeId: string | null;
  acked: number;
  /** The instances placed on it, each with the last order number that was given out. */
  placements: Map<string, { epoch: number; seq: number }>;
}

/** `acked` is what the host's row and its snapshot should say. */
export type Meeting =
  | { type: "refused"; error: string }
  | { type: "continued"; acked: number }
  /** The host has lost what it was told. Give its instances new epochs, and interrupt what it may have read. */
  | { type: "wiped"; acked: number }
  /** The database has lost what it said. Do the same, with epochs above the host's, and send a `reset`. */
  | { type: "restored"; acked: number };

export function reconcile(hello: Hello, known: KnownHost): Meeting {
  if (hello.linkVersion !== LINK_VERSION) {
    const older = hello.linkVersion < LINK_VERSION ? "this host" : "the control plane";
    const versions = `agentd ${hello.version} speaks link version ${hello.linkVersion}, and the control plane ${LINK_VERSION}`;
    return { type: "refused", error: `${versions}. Upgrade Torpor on ${older}.` };
  }
  const { acked } = hello;
  if (hello.databaseId !== null && hello.databaseId !== known.databaseId) return { type: "restored", acked };
  if (known.homeId === null) return { type: "continued", acked };
  if (known.homeId !== hello.homeId) return { type: "wiped", acked };
  const ahead = hello.applied.some(({ address, epoch, seq }) => {
    const placement = known.placements.get(address);
    return placement && (epoch > placement.epoch || (epoch === placement.epoch && seq > placement.seq));
  });
  return ahead || acked > known.acked ? { type: "restored", acked } : { type: "continued", acked: known.acked };
}
