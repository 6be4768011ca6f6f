import type { TRPCRouterRecord } from "@trpc/server";
import { listConcerns } from "../fleet/attention.ts";
import { followFleet } from "../fleet/changes.ts";
import { summarizeFleet } from "../fleet/summary.ts";
import { historyQuery, readHistory, readSparklines, sparklineQuery } from "../samples/history.ts";
import { viewerProcedure } from "../trpc.ts";

export const fleetRouter = {
  summary: viewerProcedure.query(({ ctx }) => summarizeFleet(ctx.plane)),
  attention: viewerProcedure.query(({ ctx }) => listConcerns(ctx.plane)),
  history: viewerProcedure.input(historyQuery).query(({ ctx, input }) => readHistory(ctx.plane, input)),
  sparklines: viewerProcedure.input(sparklineQuery).query(({ ctx, input }) => readSparklines(ctx.plane, input)),
  changes: viewerProcedure.subscription(({ ctx, signal }) => followFleet(ctx.plane, signal)),
} satisfies TRPCRouterRecord;
