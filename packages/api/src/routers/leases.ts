import type { TRPCRouterRecord } from "@trpc/server";

export const leasesRouter = {} satisfies TRPCRouterRecord;
