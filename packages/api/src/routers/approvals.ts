import type { TRPCRouterRecord } from "@trpc/server";

export const approvalsRouter = {} satisfies TRPCRouterRecord;
