import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { TRPCClientError } from "@trpc/client";
import { type Endpoint, headersOf, unreachable, urlOf } from "./endpoint.ts";
import type { ClientError } from "./router.ts";

export interface RequestOptions {
  method?: string;
  body?: string | Readable;
  signal?: AbortSignal | null;
}

/** One HTTP request. Not `fetch`, which takes as long to load as Node does to start, and gives up after five minutes. */
export async function request(
  endpoint: Endpoint,
  path: string,
  { method = "GET", body, signal }: RequestOptions = {},
): Promise<IncomingMessage> {
  const url = urlOf(endpoint, path);
  // Importing node:http as a module would evaluate its lazy exports, and so load all of fetch.
  const transport = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  const headers = { ...headersOf(endpoint), "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    const outgoing = transport.request(url, { method, headers, signal: signal ?? undefined }, resolve);
    outgoing.on("error", (error) => reject(unreachable(endpoint, error)));
    if (typeof body === "object") body.on("error", (error) => reject(error) ?? outgoing.destroy()).pipe(outgoing);
    else outgoing.end(body);
  });
}

const CODES: Record<number, string> = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  409: "CONFLICT",
  410: "UNAUTHORIZED",
  413: "PAYLOAD_TOO_LARGE",
  429: "TOO_MANY_REQUESTS",
};

/** The error in an answer that isn't tRPC's: the server's own `{"error": "..."}`, or a proxy's page. */
export function refusalOf({ statusCode = 0, statusMessage }: IncomingMessage, body: unknown): ClientError {
  const said = (body as { error?: unknown } | null)?.error;
  const message = typeof said === "string" ? said : `The server answered ${statusCode} ${statusMessage}.`;
  const data = { code: CODES[statusCode] ?? "INTERNAL_SERVER_ERROR", httpStatus: statusCode };
  return TRPCClientError.from({ error: { message, code: -32603, data } });
}

/** `null` when the body isn't JSON. */
export async function readJson(response: IncomingMessage): Promise<unknown> {
  const body = await text(response);
  return response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(body) : null;
}
