import { quote } from "@torpor/core/address/quote";
import { MAX_PAYLOAD_BYTES } from "@torpor/core/limits";
import { seconds } from "@torpor/core/time";
import { type ApiError, badRequest, tooLarge } from "../errors.ts";
import { idInput } from "../instances/find.ts";
import { getMessage, waitForMessage } from "../messages/read.ts";
import { sendInput, sendMessage } from "../messages/send.ts";
import type { Patience } from "../orders/wait.ts";
import { readBody } from "./body.ts";
import type { Exchange, Route } from "./exchange.ts";
import { goneSignal, respondJson } from "./respond.ts";

const PREFIX = "/api/messages/";

const overLimit = (): ApiError =>
  tooLarge(`A payload may be at most 1 MiB (${MAX_PAYLOAD_BYTES} bytes). Send the path of a file instead.`);

/** Messages for webhooks and scripts. */
export const messageRoutes: Route[] = [
  {
    method: "POST",
    path: PREFIX,
    access: ["operator", "run", "webhook"],
    async handle(exchange, caller) {
      const { plane, request, response, url } = exchange;
      const patience = patienceOf(exchange);
      const input = sendInput.parse({
        address: addressOf(url),
        id: request.headers["idempotency-key"],
        session: url.searchParams.get("session") ?? undefined,
        wait: patience !== null,
        payloadJson: await readBody(request, MAX_PAYLOAD_BYTES, overLimit),
      });
      const message = await sendMessage(plane, caller, Object.assign(input, patience));
      respondJson(response, patience && message.endedAt !== null ? 200 : 202, message);
    },
  },
  {
    method: "GET",
    path: "/api/messages",
    access: ["viewer", "run", "webhook"],
    async handle(exchange, caller) {
      const { plane, response, url } = exchange;
      const input = idInput.parse({ id: url.searchParams.get("id") ?? undefined });
      const patience = patienceOf(exchange);
      const message = patience
        ? waitForMessage(plane, caller, { ...input, ...patience })
        : getMessage(plane, caller, input);
      respondJson(response, 200, await message);
    },
  },
];

function addressOf({ pathname }: URL): string {
  try {
    return decodeURIComponent(pathname.slice(PREFIX.length));
  } catch {
    throw badRequest(`The address in ${quote(pathname)} is not valid percent-encoding.`);
  }
}

/** `null` unless the request has `wait=1`. */
function patienceOf({ url, response }: Exchange): Patience | null {
  const wait = url.searchParams.get("wait") ?? "0";
  if (wait === "0" || wait === "false") return null;
  if (wait !== "1" && wait !== "true") throw badRequest(`wait must be 1 or 0, and is ${quote(wait)}.`);
  const timeout = url.searchParams.get("timeout_seconds") ?? "Infinity";
  if (!(Number.parseFloat(timeout) >= 0 && Number(timeout) >= 0))
    throw badRequest(`timeout_seconds must be a number, and is ${quote(timeout)}.`);
  return { timeoutMs: seconds(Number(timeout)), signal: goneSignal(response) };
}
