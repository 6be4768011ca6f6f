import type { Client } from "@torpor/client/router";

/** For a progress line: asks what an instance is held up by at the moment. */
export function holdupOf(api: Client, address: string): () => Promise<string | null> {
  return async () => {
    const { stale, host, waiting, error, state, blockers } = await api.instances.get.query({ address });
    if (stale) return `its host, ${host}, is unreachable`;
    const approval = blockers.find(({ kind }) => kind === "approval");
    if (approval) return `it asks a person (${approval.detail}). See: torpor approvals`;
    return waiting ?? error ?? (state === "starting" || state === "quiescing" ? `it is ${state}` : null);
  };
}
