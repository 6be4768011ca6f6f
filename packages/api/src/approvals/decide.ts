import { quote } from "@torpor/core/address/quote";
import { MAX_PAYLOAD_BYTES } from "@torpor/core/limits";
import type { Approval } from "@torpor/core/views";
import type { Database } from "@torpor/db/database";
import { type ApprovalRow, approvals } from "@torpor/db/schema/approvals";
import { eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { badRequest, failed, forbidden, notFound } from "../errors.ts";
import { brief } from "../events/brief.ts";
import { transact } from "../events/transact.ts";
import { isReachable } from "../hosts/reachable.ts";
import { idInput, lockInstance } from "../instances/find.ts";
import { issueOrder } from "../orders/issue.ts";
import { awaitOutcome } from "../orders/outcome.ts";
import type { Plane } from "../plane.ts";
import { approvalView } from "./list.ts";

export const decideInput = idInput.extend({
  decision: z.enum(["allow", "deny", "answer"]),
  /** The answer, or the reason. */
  text: z.string().max(MAX_PAYLOAD_BYTES).optional(),
});

/** A decision is durable without its host's word, so that is not waited for long. */
const CONFIRMATION_MS = 2000;

const STATUS = { allow: "allowed", deny: "denied", answer: "answered" } as const;

/** The first decision stands, and repeating it changes nothing. */
export async function decideApproval(
  plane: Plane,
  caller: Caller,
  { id, decision, text }: z.infer<typeof decideInput>,
): Promise<Approval> {
  if (caller.kind !== "person" && caller.kind !== "system") throw forbidden("Only a person can decide an approval.");
  if (decision === "answer" && text === undefined) throw badRequest("An answer needs its text.");
  const decided = { status: STATUS[decision], text: text ?? null, decidedBy: caller.actor };

  const order = await transact(plane, caller, async (act) => {
    const { address, host } = await lockInstance(act, (await findApproval(act.tx, id)).address);
    // Whatever changes an approval holds its instance's lock, so this second look is final.
    const row = await findApproval(act.tx, id);
    if (row.status === decided.status && (decision !== "answer" || row.text === text)) return null;
    if (row.status === "void") throw isVoid(id);
    if (row.status !== "pending") throw failed(`The approval ${id} was already ${row.status} by ${row.decidedBy}.`);

    await act.tx.update(approvals).set(decided).where(eq(approvals.id, id));
    const issued = await issueOrder(act, address, {
      type: "decide",
      approvalId: id,
      decision: { allow: decision !== "deny", text: decided.text },
    });
    act.lists.add("approvals");
    act.record({
      type: `approval.${decided.status}`,
      address,
      host,
      generation: row.generation,
      summary: `${caller.actor} ${decided.status} ${address}: ${brief(row.question.title)}`,
      data: { id },
    });
    return host !== null && (await isReachable(act.tx, host)) ? issued : null;
  });
  // Only the host knows whether the run ended a moment ago.
  if (order) await awaitOutcome(plane, order, { timeoutMs: CONFIRMATION_MS });
  const row = await findApproval(plane.db, id);
  if (row.status === "void") throw isVoid(id);
  return approvalView(row);
}

const isVoid = (id: string): Error =>
  failed(`The approval ${id} is void: the run that asked is gone, or took it back.`);

async function findApproval(db: Database, id: string): Promise<ApprovalRow> {
  const [row] = await db.select().from(approvals).where(eq(approvals.id, id));
  if (!row) throw notFound(`There is no approval ${quote(id)}. See: torpor approvals`);
  return row;
}
