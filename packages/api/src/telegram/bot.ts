import type { TelegramConfig } from "@torpor/core/manifest/config";
import type { Refusal } from "@torpor/core/notify/retry";
import { seconds } from "@torpor/core/time";
import { type Api, GrammyError, HttpError } from "grammy";
import type { Plane } from "../plane.ts";

export interface Bot {
  plane: Plane;
  config: TelegramConfig;
  /** See `botOf`. */
  name: string;
  api: Api;
}

type GrammySignal = Parameters<Api["getMe"]>[0];

/** grammY's types name a polyfill's signal, and it works with Node's own. */
export const cancellable = (signal: AbortSignal): GrammySignal => signal as unknown as GrammySignal;

export function refusalOf(error: unknown): Refusal {
  if (error instanceof GrammyError) {
    const wait = error.parameters.retry_after;
    return { reason: error.description, status: error.error_code, retryAfterMs: wait ? seconds(wait) : null };
  }
  // The inner error's message holds the URL, and so the token.
  const code = error instanceof HttpError ? (error.error as NodeJS.ErrnoException | undefined)?.code : undefined;
  return { reason: code ? `no answer (${code})` : "no answer", status: null, retryAfterMs: null };
}
