import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Received {
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
  /** Aborts when the client hangs up. */
  gone: AbortSignal;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
}

/** An HTTP service on loopback that answers as `respond` says. */
export async function startReceiver(respond: (request: Received) => Reply | Promise<Reply>) {
  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.on("close", () => gone.abort());
    const body = await text(request).catch(() => null);
    if (body === null) return;
    const url = new URL(request.url ?? "/", "http://mock");
    const {
      status = 200,
      headers,
      json = {},
    } = await respond({ url, headers: request.headers, body, gone: gone.signal });
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}
