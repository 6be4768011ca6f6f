import { HEARTBEAT_HEADER, HEARTBEAT_MS } from "@torpor/core/link/frames";
import { silenceDetector } from "@torpor/core/link/silence";
import { createTRPCClient, type OperationLink, type OperationResultObserver, TRPCClientError } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import type { TRPCResponseMessage } from "@trpc/server/rpc";
import { WebSocket } from "ws";
import { type Endpoint, headersOf, unreachable, urlOf } from "./endpoint.ts";
import { readJson, refusalOf } from "./request.ts";
import type { AppRouter, Client, ClientError } from "./router.ts";

/** One WebSocket. When it ends, all that is in flight fails, and its owner opens another. */
export interface Socket {
  client: Client;
  link: OperationLink<AppRouter>;
  /** Resolves with the reason. A server that is silent for three heartbeats counts as gone. */
  closed: Promise<ClientError>;
  close(): void;
}

/**
 * Rejects with `data.code` set if the server refuses the token. tRPC's own wsLink won't do for a host: it
 * holds every frame back for a timer, and after a reconnect it repeats a hello that is out of date.
 */
export async function openSocket(endpoint: Endpoint, signal?: AbortSignal): Promise<Socket> {
  const ws = await dial(endpoint, signal);
  const calls = new Map<unknown, { observer: OperationResultObserver<AppRouter, unknown>; lasts: boolean }>();
  let ended: ClientError | null = null;

  const closed = new Promise<ClientError>((resolve) => {
    ws.on("close", (_code, reason) => {
      ended = unreachable(endpoint, new Error(reason.toString() || "the connection closed"));
      for (const { observer } of [...calls.values()]) observer.error(ended);
      resolve(ended);
    });
  });

  ws.on("message", (data) => {
    const message: TRPCResponseMessage = JSON.parse(data.toString());
    const call = calls.get(message.id);
    if (!call) return;
    if ("error" in message) return call.observer.error(TRPCClientError.from(message));
    call.observer.next({ result: message.result });
    if (!call.lasts || message.result.type === "stopped") call.observer.complete();
  });

  const link: OperationLink<AppRouter> = ({ op: { id, type, path, input, signal: aborted } }) =>
    observable((observer) => {
      if (ended) return observer.error(ended);
      const abort = (): void => observer.complete();
      aborted?.addEventListener("abort", abort);
      calls.set(id, { observer, lasts: type === "subscription" });
      ws.send(JSON.stringify({ id, method: type, params: { path, input } }));
      return () => {
        aborted?.removeEventListener("abort", abort);
        calls.delete(id);
        if (type === "subscription") ws.send(JSON.stringify({ id, method: "subscription.stop" }));
      };
    });

  return { client: createTRPCClient<AppRouter>({ links: [() => link] }), link, closed, close: () => ws.terminate() };
}

function dial(endpoint: Endpoint, signal?: AbortSignal): Promise<WebSocket> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const ws = new WebSocket(urlOf(endpoint, "/trpc"), {
      headers: headersOf(endpoint),
      handshakeTimeout: 3 * HEARTBEAT_MS,
      perMessageDeflate: false,
      // A snapshot holds all of a host's waiting messages.
      maxPayload: 0,
    });
    const abort = (): void => ws.terminate();
    signal?.addEventListener("abort", abort);
    ws.on("close", () => signal?.removeEventListener("abort", abort));
    ws.on("error", (error) => reject(unreachable(endpoint, error)));
    ws.on("unexpected-response", async (_request, response) => {
      reject(refusalOf(response, await readJson(response).catch(() => null)));
      ws.terminate();
    });
    ws.on("upgrade", ({ socket, headers }) =>
      watchForSilence(ws, socket, Number(headers[HEARTBEAT_HEADER]) || HEARTBEAT_MS),
    );
    ws.on("open", () => resolve(ws));
  });
}

/** The server pings every heartbeat. A ping may be stuck behind a large frame, so pongs go up unasked too. */
function watchForSilence(ws: WebSocket, wire: { bytesRead: number }, heartbeatMs: number): void {
  const isDead = silenceDetector();
  const timer = setInterval(() => (isDead(wire.bytesRead) ? ws.terminate() : ws.pong()), heartbeatMs).unref();
  ws.on("close", () => clearInterval(timer));
}
