import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "@torpor/core/views";
import { connect } from "./connect.ts";
import type { WaitOptions } from "./declare.ts";
import { asFailure, EXIT, Failure, isOutage } from "./failure.ts";
import { withProgress } from "./output/progress.ts";
import { holdupOf } from "./views/holdup.ts";

/** Long enough for a server to be restarted. */
const OUTAGE_MS = 10_000;
const RETRY_MS = 250;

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

  const ended = await withProgress(`Waiting for ${address} to answer`, outlastRestarts(id, timeout), why).catch(
    (error: unknown) => {
      throw isOutage(error) ? new Failure(EXIT.failed, `${asFailure(error).message}\n${kept}`) : error;
    },
  );
  if (hasEnded(ended)) return ended;
  throw new Failure(
    EXIT.failed,
    `Timed out while it was ${ended.status}${ended.waiting ? ` (${ended.waiting})` : ""}.\n${kept}`,
  );
}

async function outlastRestarts(id: string, timeout: number | undefined): Promise<Message> {
  const startedAt = performance.now();
  const left = (): number | undefined => timeout && Math.max(1, Math.round(startedAt + timeout - performance.now()));
  for (let refusals = 0; ; ) {
    const triedAt = performance.now();
    try {
      // Connecting anew rereads the address, since a server may come back on another port.
      return await connect().messages.wait.query({ id, timeoutMs: left() });
    } catch (error) {
      refusals = performance.now() - triedAt > OUTAGE_MS ? 1 : refusals + 1;
      if (!isOutage(error) || refusals * RETRY_MS > OUTAGE_MS || left() === 1) throw error;
      await sleep(RETRY_MS);
    }
  }
}
