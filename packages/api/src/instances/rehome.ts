import { nextStamp } from "@torpor/core/placement/stamp";
import { isAnyOf } from "@torpor/db/any-of";
import { footprints, type InstanceRow, instances } from "@torpor/db/schema/instances";
import { messages } from "@torpor/db/schema/messages";
import { and, isNull, sql } from "drizzle-orm";
import { voidApprovals } from "../approvals/void.ts";
import { tokensEnded } from "../bus/topics.ts";
import type { Act } from "../events/transact.ts";
import { reissueLeases } from "../leases/reissue.ts";
import { interruptOffered, interruptRunning } from "../messages/interrupt.ts";
import { abandonOrders } from "../orders/outcome.ts";

interface NewHome {
  host: string | null;
  /** The old host has confirmed that they are cold, so their queued messages are unread. */
  vacated?: boolean;
  /** A conversation and a worktree only exist on the machine where they were made. */
  sameMachine?: boolean;
  /** It was the database that lost its memory, and the host's runs go on. */
  keepsRuns?: boolean;
  /** The highest epoch that the host has seen. */
  above?: number;
  why: string;
}

/** Starts a new epoch for some locked instances, which voids whatever their old host does or says from now on. */
export async function rehome(act: Act, rows: InstanceRow[], home: NewHome): Promise<void> {
  const { host, vacated = false, sameMachine = false, keepsRuns = false, above = 0, why } = home;
  const addresses = rows.map(({ address }) => address);
  await (vacated ? interruptRunning : interruptOffered)(act, addresses, why);
  await act.tx
    .update(messages)
    .set({ offered: false })
    .where(and(isAnyOf(messages.address, addresses), isNull(messages.endedAt)));
  await abandonOrders(act, addresses, why);
  await voidApprovals(act, addresses);
  await act.tx.delete(footprints).where(isAnyOf(footprints.address, addresses));
  await act.tx
    .update(instances)
    .set({
      host,
      unplaced: null,
      epoch: sql`greatest(epoch + 1, ${nextStamp(above, act.now)}::bigint)`,
      placedAt: new Date(act.now),
      formerHosts: sql`case when host is null or former_hosts ? host then former_hosts else former_hosts || to_jsonb(host) end`,
      vacateSeq: null,
      ...(keepsRuns ? {} : { state: "cold", status: null, runTokenHash: null }),
      ...(sameMachine ? {} : { session: null, workspace: null }),
    })
    .where(isAnyOf(instances.address, addresses));
  await reissueLeases(act, addresses);

  for (const row of rows) {
    act.instruct(row);
    act.instruct({ address: row.address, host });
  }
  act.lists.add("hosts").add("messages");
  if (!keepsRuns) endRunTokens(act, rows);
}

export function endRunTokens(act: Act, rows: Pick<InstanceRow, "runTokenHash">[]): void {
  const hashes = rows.flatMap(({ runTokenHash }) => runTokenHash ?? []);
  if (hashes.length > 0) act.afterwards.push((bus) => bus.publish(tokensEnded, hashes));
}
