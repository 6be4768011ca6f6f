import type { TRPCRouterRecord } from "@trpc/server";
import { idInput } from "../instances/find.ts";
import { cancelMessage } from "../messages/cancel.ts";
import { listMessages, listMessagesInput } from "../messages/list.ts";
import { getMessage, waitForMessage, waitInput } from "../messages/read.ts";
import { retryInput, retryMessage } from "../messages/retry.ts";
import { sendInput, sendMessage } from "../messages/send.ts";
import { operatorProcedure, procedureFor, viewerProcedure } from "../trpc.ts";
import { serve } from "./serve.ts";

const reader = procedureFor("viewer", "run", "webhook");

export const messagesRouter = {
  send: procedureFor("operator", "run", "webhook").input(sendInput).mutation(serve(sendMessage)),
  get: reader.input(idInput).query(serve(getMessage)),
  wait: reader.input(waitInput).query(serve(waitForMessage)),
  list: viewerProcedure.input(listMessagesInput).query(serve(listMessages)),
  retry: operatorProcedure.input(retryInput).mutation(serve(retryMessage)),
  cancel: operatorProcedure.input(waitInput).mutation(serve(cancelMessage)),
} satisfies TRPCRouterRecord;
