import type { Receipt } from "@torpor/core/views";
import { type ReceiptRow, receipts } from "@torpor/db/schema/receipts";
import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { addressInput, canonical, requireKnown } from "../instances/find.ts";
import type { Plane } from "../plane.ts";

export const listReceiptsInput = addressInput.extend({ limit: z.int().min(1).max(100_000).optional() });

/** The newest receipts, oldest first. */
export async function listReceipts(
  plane: Plane,
  _caller: Caller,
  { address, limit = 10_000 }: z.infer<typeof listReceiptsInput>,
): Promise<Receipt[]> {
  const rows = await plane.db
    .select()
    .from(receipts)
    .where(eq(receipts.address, canonical(address)))
    .orderBy(desc(receipts.id))
    .limit(limit);
  if (rows.length === 0) await requireKnown(plane, address);
  return rows.reverse().map(receiptView);
}

function receiptView({
  id,
  host,
  processes,
  threads,
  pssBytes,
  swapBytes,
  startedAt,
  endedAt,
  ...rest
}: ReceiptRow): Receipt {
  const freed = { processes, threads, pssBytes, swapBytes };
  return { ...rest, startedAt: startedAt.toISOString(), endedAt: endedAt.toISOString(), freed };
}
