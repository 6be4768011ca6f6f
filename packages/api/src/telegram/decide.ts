import { handleOf, type Press } from "@torpor/core/telegram/buttons";
import { approvals } from "@torpor/db/schema/approvals";
import { eq } from "drizzle-orm";
import { decideApproval } from "../approvals/decide.ts";
import type { Caller } from "../auth/caller.ts";
import { failed } from "../errors.ts";
import type { Plane } from "../plane.ts";

/** Decides the approval behind a button: by the button itself, or by words sent in reply to it. Says what was done. */
export async function decideInChat(
  plane: Plane,
  caller: Caller,
  { handle, choice }: Press,
  words?: string,
): Promise<string> {
  const pending = await plane.db
    .select({ id: approvals.id, question: approvals.question })
    .from(approvals)
    .where(eq(approvals.status, "pending"));
  const approval = pending.find(({ id }) => handleOf(id) === handle);
  if (!approval) throw failed("This was already decided, or the run that asked is gone.");

  const { id, question } = approval;
  if (words !== undefined && question.kind === "permission") {
    // "No, don't" must never count as an answer that allows.
    throw failed("That asks for a permission. Press one of its buttons.");
  }
  if (words === undefined && typeof choice === "string") {
    await decideApproval(plane, caller, { id, decision: choice });
    return choice === "allow" ? "Allowed." : "Denied.";
  }
  await decideApproval(plane, caller, { id, decision: "answer", text: words ?? question.options[Number(choice)] });
  return "Answered.";
}
