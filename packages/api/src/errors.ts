import type { Instance } from "@torpor/core/views";
import { TRPCError } from "@trpc/server";

/** What a client finds in an error's `data`, beside tRPC's `code`. */
export interface ErrorDetails {
  blockers?: Instance["blockers"];
  retryAfterSeconds?: number;
  hostRemoved?: true;
}

/** An error that was meant, and whose message is written for the caller. */
export class ApiError extends TRPCError {
  readonly details: ErrorDetails;

  constructor(code: TRPCError["code"], message: string, details: ErrorDetails = {}) {
    super({ code, message });
    this.details = details;
  }
}

export const badRequest = (message: string): ApiError => new ApiError("BAD_REQUEST", message);
export const notFound = (message: string): ApiError => new ApiError("NOT_FOUND", message);
export const tooLarge = (message: string): ApiError => new ApiError("PAYLOAD_TOO_LARGE", message);
export const unauthorized = (message: string): ApiError => new ApiError("UNAUTHORIZED", message);
export const forbidden = (message: string): ApiError => new ApiError("FORBIDDEN", message);
export const timedOut = (message: string): ApiError => new ApiError("TIMEOUT", message);
export const unavailable = (message: string): ApiError => new ApiError("SERVICE_UNAVAILABLE", message);

/** It was tried and didn't work, such as a start that failed. */
export const failed = (message: string): ApiError => new ApiError("UNPROCESSABLE_CONTENT", message);

/** Not now; it may work later. */
export const refused = (message: string, blockers: Instance["blockers"] = []): ApiError =>
  new ApiError("CONFLICT", message, { blockers });

export const tooMany = (message: string, retryAfterSeconds: number): ApiError =>
  new ApiError("TOO_MANY_REQUESTS", message, { retryAfterSeconds: Math.max(1, Math.ceil(retryAfterSeconds)) });
