import type { TRPCRouterRecord } from "@trpc/server";
import { z } from "zod";
import { createToken, newToken } from "../tokens/create.ts";
import { listTokens } from "../tokens/list.ts";
import { revokeToken } from "../tokens/revoke.ts";
import { adminProcedure, procedureFor } from "../trpc.ts";

export const tokensRouter = {
  create: adminProcedure.input(newToken).mutation(({ ctx, input }) => createToken(ctx.plane, ctx.caller, input)),
  list: adminProcedure.query(({ ctx }) => listTokens(ctx.plane)),
  revoke: adminProcedure
    .input(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => revokeToken(ctx.plane, ctx.caller, input)),
  whoami: procedureFor("viewer", "host", "run", "webhook").query(({ ctx }) => ctx.caller),
} satisfies TRPCRouterRecord;
