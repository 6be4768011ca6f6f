import type { TRPCRouterRecord } from "@trpc/server";

export const agentsRouter = {} satisfies TRPCRouterRecord;
