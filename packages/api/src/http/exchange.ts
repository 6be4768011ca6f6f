import type { IncomingMessage, ServerResponse } from "node:http";
import type { Access } from "../auth/access.ts";
import type { Caller } from "../auth/caller.ts";
import type { Plane } from "../plane.ts";

/** One request that has passed the Host and Origin checks. */
export interface Exchange {
  plane: Plane;
  request: IncomingMessage;
  response: ServerResponse;
  /** As its sender sees it, so with a proxy's scheme. */
  url: URL;
}

/** A plain HTTP endpoint. A path that ends in `/` matches all that is beneath it. */
export type Route = { method: "GET" | "POST" | "PUT" | "DELETE"; path: string } & (
  | { access: Access[]; handle(exchange: Exchange, caller: Caller): Promise<void> }
  | { access: "anyone"; handleOpenly(exchange: Exchange): Promise<void> }
);
