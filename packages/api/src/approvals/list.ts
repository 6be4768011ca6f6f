import type { Approval } from "@torpor/core/views";
import { type ApprovalRow, approvals } from "@torpor/db/schema/approvals";
import { and, desc, eq } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { canonical, type OpenOrAllInput } from "../instances/find.ts";
import type { Plane } from "../plane.ts";

const HISTORY_LIMIT = 1000;

/** What waits for a person, oldest first. With `all`, the latest approvals in any status. */
export async function listApprovals(
  plane: Plane,
  _caller: Caller,
  { address, all }: OpenOrAllInput = {},
): Promise<Approval[]> {
  const newestFirst = plane.db
    .select()
    .from(approvals)
    .where(
      and(
        address === undefined ? undefined : eq(approvals.address, canonical(address)),
        all ? undefined : eq(approvals.status, "pending"),
      ),
    )
    .orderBy(desc(approvals.createdAt), desc(approvals.id));
  return (await (all ? newestFirst.limit(HISTORY_LIMIT) : newestFirst)).reverse().map(approvalView);
}

export function approvalView({ id, address, question, status, text, decidedBy, createdAt }: ApprovalRow): Approval {
  const { key, ...asked } = question;
  return { id, address, ...asked, status, text, decidedBy, createdAt: createdAt.toISOString() };
}
