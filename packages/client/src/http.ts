import { createTRPCClient, type Operation, TRPCClientError, type TRPCLink } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import { type Endpoint, unreachable } from "./endpoint.ts";
import { readJson, refusalOf, request } from "./request.ts";
import type { AppRouter, Client } from "./router.ts";

/**
 * The client for short-lived programs: a request for each call, and a WebSocket for each subscription, which
 * is loaded only then. It holds nothing open between calls, so there is nothing to close.
 */
export function createHttpClient(endpoint: Endpoint): Client {
  const link: TRPCLink<AppRouter> = () => (operation) =>
    observable((observer) => {
      const fail = (error: Error): void => observer.error(TRPCClientError.from(error));
      if (operation.op.type !== "subscription") {
        call(endpoint, operation.op).then((data) => {
          observer.next({ result: { type: "data", data } });
          observer.complete();
        }, fail);
        return;
      }
      const opened = import("./socket.ts").then(({ openSocket }) => openSocket(endpoint));
      opened.then((socket) => socket.link(operation).subscribe(observer), fail);
      return () => void opened.then((socket) => socket.close(), fail);
    });
  return createTRPCClient<AppRouter>({ links: [link] });
}

async function call(endpoint: Endpoint, { path, input, signal }: Operation): Promise<unknown> {
  // Queries are posted too, so that no input is too long for a URL or ends up in a proxy's log.
  const response = await request(endpoint, `/trpc/${path}`, { method: "POST", body: JSON.stringify(input), signal });
  const body = (await readJson(response).catch((error: Error) => {
    throw unreachable(endpoint, error);
  })) as { result?: { data: unknown }; error?: unknown } | null;
  if (body?.result) return body.result.data;
  throw typeof body?.error === "object" ? TRPCClientError.from(body) : refusalOf(response, body);
}
