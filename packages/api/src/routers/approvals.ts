import type { TRPCRouterRecord } from "@trpc/server";
import { decideApproval, decideInput } from "../approvals/decide.ts";
import { listApprovals } from "../approvals/list.ts";
import { openOrAllInput } from "../instances/find.ts";
import { operatorProcedure, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

export const approvalsRouter = {
  list: viewerProcedure.input(openOrAllInput.optional()).query(serve(listApprovals)),
  decide: operatorProcedure.input(decideInput).mutation(serve(decideApproval)),
} satisfies TRPCRouterRecord;
