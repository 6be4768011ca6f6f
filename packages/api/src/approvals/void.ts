import { isAnyOf } from "@torpor/db/any-of";
import { approvals } from "@torpor/db/schema/approvals";
import { and, eq, ne, type SQL } from "drizzle-orm";
import { brief } from "../events/brief.ts";
import type { Act } from "../events/transact.ts";

/** No run waits for these instances' questions any more, so no answer can settle them, not even one on its way. */
export async function voidApprovals(
  act: Act,
  addresses: string[],
  which: SQL = eq(approvals.status, "pending"),
): Promise<void> {
  const voided = await act.tx
    .update(approvals)
    .set({ status: "void" })
    .where(and(isAnyOf(approvals.address, addresses), ne(approvals.status, "void"), which))
    .returning();
  for (const { id, address, generation, question } of voided) {
    act.lists.add("approvals");
    const summary = `${address} no longer asks: ${brief(question.title)}`;
    act.record({ type: "approval.void", address, generation, summary, data: { id } });
  }
}
