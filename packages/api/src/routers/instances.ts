import type { TRPCRouterRecord } from "@trpc/server";
import { adoptInput, adoptSession } from "../instances/adopt.ts";
import { closeInstance } from "../instances/close.ts";
import { addressInput } from "../instances/find.ts";
import { logsInput, readLogs, readScreen, readTree } from "../instances/inspect.ts";
import { moveInput, moveInstance } from "../instances/move.ts";
import { getInstance, listInstances, listInstancesInput } from "../instances/read.ts";
import { reapInput, reapInstance } from "../instances/reap.ts";
import {
  forcibleInput,
  interruptInstance,
  requestInput,
  restartInstance,
  suspendInstance,
} from "../instances/request.ts";
import { expectMessage, wakeInput, wakeInstance } from "../instances/wake.ts";
import { operatorProcedure, procedureFor, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

const reader = procedureFor("viewer", "run");

export const instancesRouter = {
  list: reader.input(listInstancesInput.optional()).query(serve(listInstances)),
  get: reader.input(addressInput).query(serve(getInstance)),
  tree: viewerProcedure.input(addressInput).query(serve(readTree)),
  screen: viewerProcedure.input(addressInput).query(serve(readScreen)),
  logs: viewerProcedure.input(logsInput).query(serve(readLogs)),
  wake: operatorProcedure.input(wakeInput).mutation(serve(wakeInstance)),
  expect: operatorProcedure.input(addressInput).mutation(serve(expectMessage)),
  suspend: operatorProcedure.input(forcibleInput).mutation(serve(suspendInstance)),
  restart: operatorProcedure.input(forcibleInput).mutation(serve(restartInstance)),
  interrupt: operatorProcedure.input(requestInput).mutation(serve(interruptInstance)),
  close: operatorProcedure.input(requestInput).mutation(serve(closeInstance)),
  move: operatorProcedure.input(moveInput).mutation(serve(moveInstance)),
  adopt: operatorProcedure.input(adoptInput).mutation(serve(adoptSession)),
  reap: operatorProcedure.input(reapInput).mutation(serve(reapInstance)),
} satisfies TRPCRouterRecord;
