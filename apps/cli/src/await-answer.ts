import type { Message } from "@torpor/core/views";
import { connect } from "./connect.ts";
import type { WaitOptions } from "./declare.ts";
import { asFailure, EXIT, Failure, isOutage } from "./failure.ts";
import { outlastRestarts } from "./outlast-restarts.ts";
import { note } from "./output/print.ts";
import { withProgress } from "./output/progress.ts";
import { holdupOf } from "./views/holdup.ts";

const hasEnded = ({ status }: Message): boolean => status !== "queued" && status !== "running";

/** Waits for a durable message to end. Giving up leaves it where it is, and says so. */
export async function awaitAnswer(message: Message, { timeout }: WaitOptions): Promise<Message> {
  if (hasEnded(message)) return message;
  const { id, address } = message;
  const why = async (): Promise<string | null> => {
    const api = connect();
    const { status, waiting } = await api.messages.get.query({ id });
    return status === "queued" && waiting ? waiting : holdupOf(api, address)();
  };
  const kept = `Message ${id} is kept. See it with: torpor messages ${address}\nOr call it off with: torpor cancel ${id}`;
  // Whoever presses Ctrl-C may believe that it stops the agent too.
  process.once("SIGINT", () => {
    note(kept);
    process.kill(process.pid, "SIGINT");
  });

  const waiting = outlastRestarts((api, timeoutMs) => api.messages.wait.query({ id, timeoutMs }), timeout);
  const ended = await withProgress(`Waiting for ${address} to answer`, waiting, why).catch((error: unknown) => {
    throw isOutage(error) ? new Failure(EXIT.failed, `${asFailure(error).message}\n${kept}`) : error;
  });
  if (hasEnded(ended)) return ended;
  throw new Failure(
    EXIT.failed,
    `Timed out while it was ${ended.status}${ended.waiting ? ` (${ended.waiting})` : ""}.\n${kept}`,
  );
}
