import { setMaxListeners } from "node:events";
import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { GiB, KiB, MiB } from "@torpor/core/limits";
import { HEARTBEAT_HEADER } from "@torpor/core/link/frames";
import { silenceDetector } from "@torpor/core/link/silence";
import { getWSConnectionHandler } from "@trpc/server/adapters/ws";
import { type WebSocket, WebSocketServer } from "ws";
import { credentialOf } from "../auth/credential.ts";
import { type Credential, type Identity, identify } from "../auth/identify.ts";
import { watchIdentity } from "../auth/watch.ts";
import { restored } from "../bus/topics.ts";
import { notFound } from "../errors.ts";
import { respondError, respondJson } from "../http/respond.ts";
import { coalesceWrites } from "./coalesce.ts";
import { reportError } from "./report-error.ts";
import { type Gate, MAX_CALL_BYTES, type Site } from "./requests.ts";
import { socketRouter } from "./socket-router.ts";

export interface Sockets {
  upgrade(gate: Gate, request: IncomingMessage, wire: Socket, head: Buffer): Promise<void>;
  /** Tells every client that the server is stopping, and takes no more. */
  close(): void;
}

const TOKEN_ENDED = 4401;
const GOING_AWAY = 1001;

/** tRPC over WebSockets. The token is checked before the upgrade, and for as long as the socket is open. */
export function serveSockets(site: Site): Sockets {
  const { plane } = site;
  // A large fleet is megabytes of JSON. On a slow link the ping behind it would come too late.
  const perMessageDeflate = { threshold: 64 * KiB, serverNoContextTakeover: true, zlibDeflateOptions: { level: 1 } };
  const forPeople = new WebSocketServer({ noServer: true, maxPayload: MAX_CALL_BYTES, perMessageDeflate });
  // A host reports answers of up to 64 MiB, which JSON can make six times as long.
  const forHosts = new WebSocketServer({ noServer: true, maxPayload: GiB / 2 });
  for (const sockets of [forPeople, forHosts]) {
    sockets.on("headers", (headers) => headers.push(`${HEARTBEAT_HEADER}: ${plane.heartbeatMs}`));
  }

  function hangUpAll(why: string): void {
    for (const ws of [...forPeople.clients, ...forHosts.clients]) hangUp(ws, GOING_AWAY, why);
  }
  const stopListening = plane.bus.subscribe(restored, () => hangUpAll("a backup was imported"));

  return {
    async upgrade(gate, request, wire, head) {
      wire.on("error", () => wire.destroy());
      try {
        const url = gate(request);
        if (url.pathname !== "/trpc") throw notFound("The only WebSocket is at /trpc.");
        const credential = credentialOf(request, url);
        const identity = await identify(plane, credential);
        const sockets = identity.caller.kind === "host" ? forHosts : forPeople;
        sockets.handleUpgrade(request, wire, head, (ws) =>
          serve(site, sockets, ws, request, { credential, identity, url }),
        );
      } catch (error) {
        const explained = reportError(plane, error, "/trpc");
        const response = Object.assign(new ServerResponse(request), { shouldKeepAlive: false });
        response.assignSocket(wire);
        response.on("finish", () => wire.destroySoon());
        if (explained.details.hostRemoved) respondJson(response, 410, { error: explained.message });
        else respondError(response, explained);
      }
    },
    close() {
      stopListening();
      forPeople.close();
      forHosts.close();
      hangUpAll("the server is stopping");
    },
  };
}

function serve(
  site: Site,
  wss: WebSocketServer,
  ws: WebSocket,
  request: IncomingMessage,
  { credential, identity, url }: { credential: Credential; identity: Identity; url: URL },
): void {
  const { plane } = site;
  const server = site.serverAt(url);
  const wire = request.socket;
  coalesceWrites(ws, wire);
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  const isDead = silenceDetector();
  const pinging = setInterval(() => (isDead(wire.bytesRead) ? ws.terminate() : ws.ping()), plane.heartbeatMs);
  ws.once("close", () => {
    gone.abort();
    clearInterval(pinging);
  });

  void watchIdentity(plane, credential, identity, gone.signal).then((why) => {
    gone.abort();
    // A turn later, so that a host which was removed is told so first.
    if (why) setImmediate(() => hangUp(ws, TOKEN_ENDED, why));
  });

  async function drained(): Promise<void> {
    while (ws.bufferedAmount > MiB && !gone.signal.aborted) await delay(10);
  }

  getWSConnectionHandler({
    wss,
    router: socketRouter,
    createContext: () => ({
      plane,
      server,
      caller: identity.caller,
      gone: gone.signal,
      drained,
      bytesRead: () => wire.bytesRead,
    }),
    onError: ({ error, path }) => reportError(plane, error, path),
  })(ws, request);
}

function hangUp(ws: WebSocket, code: number, why: string): void {
  ws.close(code, why.slice(0, 120));
  const timer = setTimeout(() => ws.terminate(), 500);
  ws.once("close", () => clearTimeout(timer));
}
