import type { TRPCRouterRecord } from "@trpc/server";
import { applyInput, applyManifest } from "../agents/apply.ts";
import { pauseAgent, pauseInput, unpauseAgent } from "../agents/pause.ts";
import { getAgent, listAgents, nameInput } from "../agents/read.ts";
import { removeAgent, removeAgentInput } from "../agents/remove.ts";
import { adminProcedure, operatorProcedure, procedureFor } from "../trpc.ts";
import { serve } from "./serve.ts";

const reader = procedureFor("viewer", "run");

export const agentsRouter = {
  // tRPC reserves the name `apply`, which its proxies take for the method of a function.
  declare: adminProcedure.input(applyInput).mutation(serve(applyManifest)),
  list: reader.query(({ ctx }) => listAgents(ctx.plane, ctx.caller)),
  get: reader.input(nameInput).query(serve(getAgent)),
  remove: adminProcedure.input(removeAgentInput).mutation(serve(removeAgent)),
  pause: operatorProcedure.input(pauseInput).mutation(serve(pauseAgent)),
  unpause: operatorProcedure.input(nameInput).mutation(serve(unpauseAgent)),
} satisfies TRPCRouterRecord;
