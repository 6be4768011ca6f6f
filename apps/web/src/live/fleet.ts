import type { Outputs } from "@torpor/client/router";
import { seconds } from "@torpor/core/time";
import type { Instance } from "@torpor/core/views";
import { useSyncExternalStore } from "react";
import { natural, sortBy } from "../words/order.ts";
import { api, lostAt, markLost, queryClient, trpc } from "./connection.ts";
import { refetcher } from "./refetch.ts";
import { createStore, useStore } from "./store.ts";

type FleetChange = Outputs["fleet"]["changes"] extends AsyncIterable<infer Change> ? Change : never;

/** Kept in the order of addresses, so that a change to an instance needs no sort. */
let byAddress = new Map<string, Instance>();
/** Every instance, or `null` until the first snapshot. An unchanged one stays the same object, so its row is not redrawn. */
const instances = createStore<readonly Instance[] | null>(null);

export const useInstances = (): readonly Instance[] | null => useStore(instances);

const isLoaded = (): boolean => instances.get() !== null;

export const useFleetLoaded = (): boolean => useSyncExternalStore(instances.subscribe, isLoaded, isLoaded);

export const findInstance = (address: string): Instance | undefined => byAddress.get(address);

/** `null` until the first snapshot, and `undefined` if there is no such instance. */
export function useInstance(address: string): Instance | null | undefined {
  const read = (): Instance | null | undefined => (instances.get() ? byAddress.get(address) : null);
  return useSyncExternalStore(instances.subscribe, read, read);
}

function takeIn({ snapshot, removed, instances: changed }: FleetChange): void {
  if (!snapshot && removed.length + changed.length === 0) return;
  if (snapshot) byAddress.clear();
  for (const address of removed) byAddress.delete(address);
  const before = byAddress.size;
  for (const instance of changed) byAddress.set(instance.address, instance);
  if (byAddress.size > before) byAddress = new Map(sortBy(byAddress, ([address]) => natural(address)));
  instances.set([...byAddress.values()]);
}

/** A conversation may be megabytes long, so another instance's messages are no reason to fetch it again. */
const touchesConversation = ({ instances: changed }: FleetChange): boolean =>
  queryClient
    .getQueryCache()
    .findAll(trpc.messages.list.queryFilter())
    .some(({ meta }) => changed.some(({ address }) => address === meta?.address));

/** Keeps the instances, and every list on the page, in step with the control plane. Returns what stops it. */
export function followFleet(): () => void {
  const lists = new Map<string, () => Promise<void>>();
  const refetchAttention = refetcher(trpc.fleet.attention.queryFilter(), seconds(1));
  // A list is named after its router, which is also how the key of each of its queries begins.
  const refetchList = (list: string): void => {
    const refetch = lists.get(list) ?? refetcher({ queryKey: [[list]] });
    lists.set(list, refetch);
    void refetch();
  };
  let retry: ReturnType<typeof setTimeout> | undefined;
  const subscribe = (): { unsubscribe(): void } =>
    api.fleet.changes.subscribe(undefined, {
      onData(change) {
        takeIn(change);
        if (lostAt.get() !== null) {
          lostAt.set(null);
          void queryClient.invalidateQueries();
        }
        for (const list of change.refetch) if (list !== "messages" || touchesConversation(change)) refetchList(list);
        void refetchAttention();
      },
      // The socket reconnects by itself, but a subscription that the server ended, as when its database is away, stays ended.
      onError: () => resubscribe(),
      onStopped: () => resubscribe(),
    });
  const resubscribe = (): void => {
    markLost();
    clearTimeout(retry);
    retry = setTimeout(() => {
      subscription = subscribe();
    }, seconds(1));
  };
  let subscription = subscribe();
  return () => {
    clearTimeout(retry);
    subscription.unsubscribe();
  };
}
