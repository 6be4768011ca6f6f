import type { TRPCRouterRecord } from "@trpc/server";

export const schedulesRouter = {} satisfies TRPCRouterRecord;
