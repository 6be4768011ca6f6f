import * as z from "zod";
import type { Translation } from "../driver.ts";
import { type Frame, readingFrames, type Step } from "./step.ts";

export type RpcId = string | number;

/** How a call ended. `tag` is the one it was made with. */
export interface Reply {
  tag: string;
  result: unknown;
  error: string | null;
  code: unknown;
}

export interface Peer<State> {
  /** By the method that we called. */
  replies: Record<string, (step: Step<State>, reply: Reply) => void>;
  notifications: Record<string, (step: Step<State>, params: unknown) => void>;
  requests: Record<string, (step: Step<State>, params: unknown, id: RpcId) => void>;
}

/** A call's id spells its method and a tag, so a reply needs no table of calls to be understood. */
export function call<State>(step: Step<State>, method: string, params: object, tag: string | number = ""): void {
  step.send({ jsonrpc: "2.0", id: `${method}#${tag}`, method, params });
}

export function notify<State>(step: Step<State>, method: string, params?: object): void {
  step.send({ jsonrpc: "2.0", method, params });
}

export function respond<State>(step: Step<State>, id: RpcId, result: object): void {
  step.send({ jsonrpc: "2.0", id, result });
}

const envelope = z.object({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string().optional(),
  error: z.object({ code: z.unknown().optional(), message: z.string(), data: z.unknown().optional() }).nullish(),
});

/** A driver's `read`, for a harness that speaks JSON-RPC. */
export function readingRpc<State>(peer: Peer<State>): (state: State, line: string) => Translation<State> {
  const replies = new Map(Object.entries(peer.replies));
  const notifications = new Map(Object.entries(peer.notifications));
  const requests = new Map(Object.entries(peer.requests));

  return readingFrames((step: Step<State>, frame: Frame) => {
    const { id, method, error } = envelope.parse(frame);
    if (method === undefined) {
      const [called = "", ...tag] = `${id}`.split("#");
      const why = error ? `${error.message}${error.data ? ` ${JSON.stringify(error.data)}` : ""}` : null;
      if (why !== null) step.log(`${called} failed: ${why}`);
      return replies.get(called)?.(step, { tag: tag.join("#"), result: frame.result, error: why, code: error?.code });
    }
    if (id === undefined || id === null) return notifications.get(method)?.(step, frame.params);

    // Left unanswered, a request would hold the turn for ever.
    const refuse = (code: number, message: string) => {
      step.send({ jsonrpc: "2.0", id, error: { code, message } });
      step.log(`refused the agent's request: ${message}`);
    };
    const serve = requests.get(method);
    if (!serve) return refuse(-32601, `Torpor does not serve ${method}`);
    try {
      serve(step, frame.params, id);
    } catch (thrown) {
      if (!(thrown instanceof z.ZodError)) throw thrown;
      refuse(-32602, `Torpor can't read the parameters of ${method}`);
    }
  });
}
