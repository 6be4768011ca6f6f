import type { TRPCRouterRecord } from "@trpc/server";
import { z } from "zod";
import { connectHost, parseHello } from "../link/connect.ts";
import { reportFacts, reportInput } from "../link/report.ts";
import { signalSchema } from "../link/schemas.ts";
import { hearSignals } from "../link/signal.ts";
import { hostProcedure } from "../trpc.ts";

export const linkRouter = {
  connect: hostProcedure
    .input(parseHello)
    .subscription(({ ctx, input, signal }) =>
      connectHost(ctx.plane, ctx.caller, input, { signal, bytesRead: ctx.bytesRead }),
    ),
  report: hostProcedure.input(reportInput).mutation(({ ctx, input }) => reportFacts(ctx.plane, ctx.caller, input)),
  signal: hostProcedure
    .input(z.array(signalSchema))
    .mutation(({ ctx, input }) => hearSignals(ctx.plane, ctx.caller, input)),
} satisfies TRPCRouterRecord;
