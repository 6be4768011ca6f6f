import { isAnyOf } from "@torpor/db/any-of";
import { approvals } from "@torpor/db/schema/approvals";
import { and, eq, type SQL } from "drizzle-orm";
import type { Act } from "../events/transact.ts";

/** No run waits for these instances' questions any more, so no answer can settle them. */
export async function voidApprovals(act: Act, addresses: string[], only?: SQL): Promise<void> {
  const voided = await act.tx
    .update(approvals)
    .set({ status: "void" })
    .where(and(isAnyOf(approvals.address, addresses), eq(approvals.status, "pending"), only))
    .returning();
  for (const { id, address, generation, question } of voided) {
    act.lists.add("approvals");
    const summary = `${address} no longer asks: ${question.title.slice(0, 200)}`;
    act.record({ type: "approval.void", address, generation, summary, data: { id } });
  }
}
