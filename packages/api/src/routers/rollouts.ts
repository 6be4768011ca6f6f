import type { TRPCRouterRecord } from "@trpc/server";

export const rolloutsRouter = {} satisfies TRPCRouterRecord;
