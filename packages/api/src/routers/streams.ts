import { MiB } from "@torpor/core/limits";
import type { TRPCRouterRecord } from "@trpc/server";
import { z } from "zod";
import { addressInput } from "../instances/find.ts";
import { logsInput } from "../instances/inspect.ts";
import { attach } from "../streams/attach.ts";
import { watchProgress } from "../streams/live-text.ts";
import { watchLogs } from "../streams/watch.ts";
import { operatorProcedure, viewerProcedure } from "../trpc.ts";

const size = { columns: z.int().min(1).max(10_000), rows: z.int().min(1).max(10_000) };

const streamInput = z.discriminatedUnion("type", [
  z.object({ type: z.literal("keys"), text: z.string().max(MiB) }),
  z.object({ type: z.literal("resize"), ...size }),
]);

export const streamsRouter = {
  progress: viewerProcedure
    .input(addressInput)
    .subscription(({ ctx, input, signal }) => watchProgress(ctx.plane, input, signal)),
  logs: viewerProcedure.input(logsInput).subscription(({ ctx, input, signal }) => watchLogs(ctx.plane, input, signal)),
  hold: operatorProcedure
    .input(addressInput)
    .subscription(({ ctx, input, signal }) => attach(ctx.plane, ctx.caller, { type: "hold", ...input }, signal)),
  terminal: operatorProcedure
    .input(addressInput.extend({ shell: z.boolean().default(false), ...size }))
    .subscription(({ ctx, input, signal }) => attach(ctx.plane, ctx.caller, { type: "terminal", ...input }, signal)),
  /** The id can't be guessed, and only the stream's own subscriber is told it. */
  input: operatorProcedure
    .input(z.object({ id: z.string().max(200), input: streamInput }))
    .mutation(({ ctx, input }) => ctx.plane.links.input(input.id, input.input)),
} satisfies TRPCRouterRecord;
