import type { Usage } from "@torpor/core/lifecycle/words";
import * as z from "zod";
import { answered, type Ending, failed, interrupted } from "../harness/turns.ts";

const count = z.number().catch(0);
const message = z.object({
  role: z.string(),
  attribution: z.string().nullish().catch(null),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })).catch([]),
  stopReason: z.string().nullish(),
  errorMessage: z.string().nullish(),
  timestamp: count,
  usage: z
    .object({ input: count, output: count, cacheRead: count, cacheWrite: count, cost: z.object({ total: count }) })
    .nullish()
    .catch(null),
});

/** One message of a conversation, which RPC mode and extensions are shown alike. */
export type Message = z.infer<typeof message>;

export function parseMessage(frame: unknown): Message {
  return message.parse(frame);
}

export function usageOf({ usage }: Message): Usage | null {
  if (!usage || usage.input + usage.output === 0) return null;
  const inputTokens = usage.input + usage.cacheRead + usage.cacheWrite;
  return { inputTokens, outputTokens: usage.output, costUsd: usage.cost.total };
}

/** When the provider that refused this message will take another. */
export function resetOf({ errorMessage, timestamp }: Message): number | null {
  const wait = errorMessage?.match(/retry-after-ms=(\d+)/)?.[1];
  return wait === undefined ? null : timestamp + Number(wait);
}

/** How the turn ends if this is its last message. */
export function endingOf({ content, stopReason, errorMessage }: Message): Ending {
  if (stopReason === "error") return failed(errorMessage ?? "the provider refused the request");
  const text = content.map((part) => (part.type === "text" ? (part.text ?? "") : "")).join("");
  return stopReason === "aborted" ? interrupted(text || null) : answered(text);
}

/** OMP keeps such a message in its transcript, where it drops one that failed or was empty. */
export function isWhole({ stopReason, content }: Message): boolean {
  return stopReason === "stop" && content.length > 0;
}
