import type { Unmanaged } from "@torpor/core/link/frames";
import { findUnmanaged } from "@torpor/core/scan/unmanaged";
import { openSource, wantedContainment } from "../processes/open-source.ts";
import { wallTimeOf } from "../processes/source.ts";
import { footprintOf, weigh } from "../sampling/measure.ts";

/** The coding agents on this machine that Torpor doesn't manage, largest first. It only reads. */
export async function scanUnmanaged(): Promise<Unmanaged[]> {
  const source = await openSource(wantedContainment());
  const table = await source.readAll({ folders: true });
  const now = source.now();
  const found: Unmanaged[] = [];
  for (const { root, harness, members, devServers } of findUnmanaged(table)) {
    const servers: Unmanaged["devServers"] = [];
    for (const server of devServers) {
      const { pssBytes } = footprintOf(await weigh(source, server.members));
      servers.push({ pid: server.root.pid, command: server.label, pssBytes });
    }
    const footprint = footprintOf(await weigh(source, members));
    const { pid, folder } = root;
    found.push({ pid, harness, folder, startedAt: wallTimeOf(root, now), ...footprint, devServers: servers });
  }
  return found.sort((one, other) => other.pssBytes - one.pssBytes);
}
