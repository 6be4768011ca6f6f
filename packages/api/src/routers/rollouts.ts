import type { TRPCRouterRecord } from "@trpc/server";
import { beginInput, beginRollout } from "../rollouts/begin.ts";
import { planInput, previewRollout } from "../rollouts/plan.ts";
import { getRollout, listRollouts, rolloutInput } from "../rollouts/read.ts";
import { abortRollout, advanceRollout, dropRollout, pauseRollout, resumeRollout } from "../rollouts/steer.ts";
import { adminProcedure, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

const steering = adminProcedure.input(rolloutInput);

export const rolloutsRouter = {
  list: viewerProcedure.query(({ ctx }) => listRollouts(ctx.plane)),
  get: viewerProcedure.input(rolloutInput).query(serve(getRollout)),
  preview: viewerProcedure.input(planInput).query(serve(previewRollout)),
  start: adminProcedure.input(beginInput).mutation(serve(beginRollout)),
  pause: steering.mutation(serve(pauseRollout)),
  resume: steering.mutation(serve(resumeRollout)),
  advance: steering.mutation(serve(advanceRollout)),
  abort: steering.mutation(serve(abortRollout)),
  drop: steering.mutation(serve(dropRollout)),
} satisfies TRPCRouterRecord;
