import type { TRPCRouterRecord } from "@trpc/server";

export const fleetRouter = {} satisfies TRPCRouterRecord;
