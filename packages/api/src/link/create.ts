import { randomUUID } from "node:crypto";
import { type Ask, type Asks, HEARTBEAT_MS, type Stream } from "@torpor/core/link/frames";
import { seconds } from "@torpor/core/time";
import { failed, refused } from "../errors.ts";
import { isReachable, unreachable } from "../hosts/reachable.ts";
import type { Plane } from "../plane.ts";
import { heldLinks } from "./held.ts";
import type { Links, OpenStream, StreamListener } from "./links.ts";
import { inputTo, linkLost, linkTo, replyFrom, type ToLink } from "./topics.ts";

const ASK_TIMEOUT_MS = seconds(15);

type Ground = Pick<Plane, "bus" | "db">;

export function createLinks(plane: Ground): Links {
  return {
    ask: (host, question, timeoutMs = ASK_TIMEOUT_MS) => ask(plane, host, question as Ask, timeoutMs),
    open: (host, stream, listener) => open(plane, host, stream, listener),
    input: (id, input) => plane.bus.publish(inputTo(id), input),
    expect: (host, address, reason, messageId) => tell(plane, host, { type: "expect", address, reason, messageId }),
  };
}

function tell({ bus }: Ground, host: string, message: ToLink): void {
  if (heldLinks(bus).connections.has(host)) bus.publishHere(linkTo(host), message);
  else bus.publish(linkTo(host), message);
}

function ask<Answer extends Asks[keyof Asks]["answer"]>(
  plane: Ground,
  host: string,
  ask: Ask,
  timeoutMs: number,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const { id, stop } = listen(plane, host, (reply) => {
      stop();
      clearTimeout(timer);
      if (reply?.type !== "answer") reject(unreachable(host));
      else if (reply.error === null) resolve(reply.value as Answer);
      else reject(failed(reply.error));
    });
    const timer = setTimeout(() => {
      stop();
      reject(refused(`The host ${host} did not answer within ${timeoutMs / 1000} s.`));
    }, timeoutMs);
    tell(plane, host, { type: "ask", id, ask });
  });
}

function open(plane: Ground, host: string, stream: Stream, listener: StreamListener): OpenStream {
  const { id, stop } = listen(plane, host, (reply) => {
    if (reply?.type === "data") return listener.data(reply.text);
    close();
    listener.closed(reply ? reply.error : unreachable(host).message);
  });
  // An attachment keeps its instance awake, so it must not outlive a server that is killed.
  const pulse = setInterval(() => tell(plane, host, { type: "alive", id }), HEARTBEAT_MS).unref();
  const close = (): void => {
    stop();
    clearInterval(pulse);
    tell(plane, host, { type: "close", id });
  };
  tell(plane, host, { type: "open", id, stream });
  return { id, close };
}

type Reply = NonNullable<ReturnType<typeof replyFrom>["payload"]>;

/** Makes an id, and passes on what the host says under it, or `null` if there is no link to say it on. */
function listen({ bus, db }: Ground, host: string, hear: (reply: Reply | null) => void): { id: string; stop(): void } {
  const { connections, serverId } = heldLinks(bus);
  const id = `${serverId}.${randomUUID()}`;
  const stops = [bus.subscribe(replyFrom(host, id), hear), bus.subscribe(linkLost(host), hear)];
  if (!connections.has(host)) {
    void isReachable(db, host)
      .catch(() => false)
      .then((reachable) => !reachable && stops.length > 0 && hear(null));
  }
  return {
    id,
    stop() {
      for (const stop of stops.splice(0)) stop();
    },
  };
}
