import type { Client, Inputs } from "@torpor/client/router";
import type { Message } from "@torpor/core/views";
import { connect } from "./connect.ts";
import type { WaitOptions } from "./declare.ts";
import { asFailure, EXIT, Failure, isCutOff, isOutage } from "./failure.ts";
import { outlastRestarts } from "./outlast-restarts.ts";
import { withProgress } from "./output/progress.ts";

/** Hands a message over. It always has a key, so that when the reply is lost it can be sent again and arrive once. */
export async function sendOnce(input: Inputs["messages"]["send"], options: WaitOptions): Promise<Message> {
  // It must be unique, not secret, and loading node:crypto would slow every send.
  const { id = [Date.now(), process.pid, Math.random() * 2 ** 53].map((part) => part.toString(36)).join("-") } = input;
  const send = (api: Client): Promise<Message> => api.messages.send.mutate({ ...input, id });
  try {
    return await send(connect(options));
  } catch (error) {
    if (!isCutOff(error)) throw error;
  }
  return withProgress("Waiting for the server to come back", outlastRestarts(send, options.timeout)).catch((error) => {
    if (!isOutage(error)) throw error;
    const advice = `The message may have been taken. To send it again without repeating it, add: --id ${id}`;
    throw new Failure(EXIT.failed, `${asFailure(error).message}\n${advice}`);
  });
}
