import type { TRPCRouterRecord } from "@trpc/server";
import { followEvents } from "../events/follow.ts";
import { eventQuery, listEvents } from "../events/list.ts";
import { eventFilter } from "../events/read.ts";
import { viewerProcedure } from "../trpc.ts";

export const eventsRouter = {
  list: viewerProcedure.input(eventQuery.prefault({})).query(({ ctx, input }) => listEvents(ctx.plane, input)),
  follow: viewerProcedure
    .input(eventFilter.prefault({}))
    .subscription(({ ctx, input, signal }) => followEvents(ctx.plane, input, signal)),
} satisfies TRPCRouterRecord;
