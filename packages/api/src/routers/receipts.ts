import type { TRPCRouterRecord } from "@trpc/server";
import { listReceipts, listReceiptsInput } from "../receipts/list.ts";
import { viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

export const receiptsRouter = {
  list: viewerProcedure.input(listReceiptsInput).query(serve(listReceipts)),
} satisfies TRPCRouterRecord;
