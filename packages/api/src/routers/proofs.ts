import type { TRPCRouterRecord } from "@trpc/server";
import { cancelProof } from "../proofs/abandon.ts";
import { beginProof, proveInput, warnOfProof } from "../proofs/begin.ts";
import { getProof, listProofs, listProofsInput, proofInput } from "../proofs/read.ts";
import { operatorProcedure, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

export const proofsRouter = {
  list: viewerProcedure.input(listProofsInput.optional()).query(serve(listProofs)),
  get: viewerProcedure.input(proofInput).query(serve(getProof)),
  warning: viewerProcedure.input(proveInput).query(serve(warnOfProof)),
  start: operatorProcedure.input(proveInput).mutation(serve(beginProof)),
  cancel: operatorProcedure.input(proofInput).mutation(serve(cancelProof)),
} satisfies TRPCRouterRecord;
