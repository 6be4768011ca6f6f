import type { AppRouter } from "@torpor/client/router";
import { isTRPCClientError } from "@trpc/client";
import { api } from "../live/connection.ts";
import { findInstance } from "../live/fleet.ts";
import { showDialog } from "../ui/dialog.tsx";
import { forEachInstance } from "./each.ts";
import { ForceDialog, type Refusal } from "./force.tsx";
import { OnDemandDialog } from "./on-demand.tsx";

/** Suspends safely. What is blocked is left alone, and offered for a forced suspend. */
export async function suspend(addresses: readonly string[]): Promise<void> {
  const only = addresses.length === 1 ? findInstance(addresses[0] ?? "") : undefined;
  if (only?.residency === "always") showDialog(<OnDemandDialog agent={only.agent} />);
  else await throughFence("suspend", addresses);
}

export async function throughFence(verb: "suspend" | "restart", addresses: readonly string[]): Promise<void> {
  const refusals: Refusal[] = [];
  await forEachInstance(verb, addresses, async (address) => {
    try {
      await api.instances[verb].mutate({ address });
    } catch (error) {
      const blockers = isTRPCClientError<AppRouter>(error) && error.data?.blockers;
      if (!blockers || blockers.length === 0) throw error;
      refusals.push({ address, blockers });
    }
  });
  if (refusals.length > 0) showDialog(<ForceDialog verb={verb} refusals={refusals} />);
}
