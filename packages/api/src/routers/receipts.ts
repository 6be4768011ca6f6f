import type { TRPCRouterRecord } from "@trpc/server";

export const receiptsRouter = {} satisfies TRPCRouterRecord;
