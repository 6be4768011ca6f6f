import type { ServerResponse } from "node:http";
import { seconds } from "@torpor/core/time";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import type { ApiError } from "../errors.ts";

const LINGER_MS = seconds(5);

export function respondJson(response: ServerResponse, status: number, value: unknown): void {
  const body = `${JSON.stringify(value)}\n`;
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  if (response.shouldKeepAlive || response.req.complete) response.end(body);
  else endAfterRequest(response, body);
}

/** Closing on a body that is still arriving resets the connection, and most senders read nothing until they have sent it all. */
function endAfterRequest(response: ServerResponse, body: string): void {
  response.write(body);
  const timer = setTimeout(() => response.end(), LINGER_MS);
  response.once("close", () => clearTimeout(timer));
  response.req.once("end", () => response.end()).resume();
}

export function respondError(response: ServerResponse, error: ApiError): void {
  // Too late for a status. Breaking the connection keeps a part from passing for the whole.
  if (response.headersSent) return void response.destroy();
  const { retryAfterSeconds } = error.details;
  if (retryAfterSeconds) response.setHeader("retry-after", retryAfterSeconds);
  if (error.code === "UNAUTHORIZED") response.setHeader("www-authenticate", "Bearer");
  respondJson(response, getHTTPStatusCodeFromError(error), { error: error.message });
}

/** Aborts when the caller goes away unanswered. */
export function goneSignal(response: ServerResponse): AbortSignal {
  if (response.closed) return AbortSignal.abort();
  const gone = new AbortController();
  response.once("close", () => response.writableEnded || gone.abort());
  return gone.signal;
}
