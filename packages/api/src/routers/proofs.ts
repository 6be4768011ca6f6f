import type { TRPCRouterRecord } from "@trpc/server";

export const proofsRouter = {} satisfies TRPCRouterRecord;
