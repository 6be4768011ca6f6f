import type { TRPCRouterRecord } from "@trpc/server";

export const hostsRouter = {} satisfies TRPCRouterRecord;
