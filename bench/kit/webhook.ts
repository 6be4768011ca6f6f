import { request } from "node:http";
import { text } from "node:stream/consumers";
import type { Message } from "@torpor/core/views";

const PATIENCE_MS = 120_000;

export type Post = (address: string, options?: { body?: string; wait?: boolean }) => Promise<Message>;

/** Sends messages as a webhook would, over kept-alive connections. Any refusal or failure ends the benchmark. */
export function webhook({ url, token }: { url: string; token: string }): Post {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return (address, { body = '{"text":"hi"}', wait = false } = {}) =>
    new Promise((resolve, reject) => {
      request(
        `${url}/api/messages/${address}${wait ? "?wait=1" : ""}`,
        { method: "POST", headers },
        async (response) => {
          const answer = await text(response);
          const message: Message = JSON.parse(answer);
          if (wait ? message.status === "answered" : response.statusCode === 202) resolve(message);
          else reject(new Error(`${address} gave ${response.statusCode}: ${answer.slice(0, 500)}`));
        },
      )
        .on("error", reject)
        .setTimeout(PATIENCE_MS, () => reject(new Error(`${address} gave no answer.`)))
        .end(body);
    });
}
