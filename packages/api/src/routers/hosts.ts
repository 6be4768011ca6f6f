import type { TRPCRouterRecord } from "@trpc/server";
import { nameInput } from "../agents/read.ts";
import { addHost, addHostInput } from "../hosts/add.ts";
import { drainHost, drainInput } from "../hosts/drain.ts";
import { listHosts, scanHost } from "../hosts/read.ts";
import { removeHost } from "../hosts/remove.ts";
import { adminProcedure, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

export const hostsRouter = {
  list: viewerProcedure.query(({ ctx }) => listHosts(ctx.plane)),
  scan: viewerProcedure.input(nameInput).query(serve(scanHost)),
  add: adminProcedure.input(addHostInput).mutation(serve(addHost)),
  drain: adminProcedure.input(drainInput).mutation(serve(drainHost)),
  remove: adminProcedure.input(nameInput).mutation(serve(removeHost)),
} satisfies TRPCRouterRecord;
