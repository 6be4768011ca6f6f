import { NAME } from "@torpor/core/address/address";
import type { TRPCRouterRecord } from "@trpc/server";
import { z } from "zod";
import { listSchedules } from "../schedules/list.ts";
import { runScheduleNow } from "../schedules/run-now.ts";
import { operatorProcedure, viewerProcedure } from "../trpc.ts";

const agent = z.string().regex(NAME, "That is not an agent's name.");

export const schedulesRouter = {
  list: viewerProcedure
    .input(z.object({ agent: agent.optional() }).default({}))
    .query(({ ctx, input }) => listSchedules(ctx.plane, input)),
  runNow: operatorProcedure
    .input(z.object({ agent, id: z.string().max(64) }))
    .mutation(({ ctx, input }) => runScheduleNow(ctx.plane, ctx.caller, input)),
} satisfies TRPCRouterRecord;
