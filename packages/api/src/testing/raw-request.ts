import { type IncomingHttpHeaders, type RequestOptions, request } from "node:http";
import { text } from "node:stream/consumers";

export interface RawAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A request with any headers, Host and Origin included, which `fetch` won't send. An upgrade that is accepted gives 101. */
export function rawRequest(url: string, options: RequestOptions & { body?: string } = {}): Promise<RawAnswer> {
  return new Promise((resolve, reject) => {
    request(url, { agent: false, ...options }, async (response) => {
      resolve({ status: response.statusCode ?? 0, headers: response.headers, body: await text(response) });
    })
      .on("upgrade", ({ headers }, socket) => {
        socket.destroy();
        resolve({ status: 101, headers, body: "" });
      })
      .on("error", reject)
      .end(options.body);
  });
}

export const UPGRADE: Record<string, string> = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

export const bearer = (token: string): Record<string, string> => ({ authorization: `Bearer ${token}` });
