import type { TRPCRouterRecord } from "@trpc/server";

export const linkRouter = {} satisfies TRPCRouterRecord;
