import type { TRPCRouterRecord } from "@trpc/server";

export const streamsRouter = {} satisfies TRPCRouterRecord;
