import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { quote } from "@torpor/core/address/quote";
import { MAX_PAYLOAD_BYTES } from "@torpor/core/limits";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { requireAccess } from "../auth/access.ts";
import type { Caller } from "../auth/caller.ts";
import { credentialOf } from "../auth/credential.ts";
import { identify } from "../auth/identify.ts";
import { watchIdentity } from "../auth/watch.ts";
import { ApiError, notFound, tooLarge } from "../errors.ts";
import { readBody } from "../http/body.ts";
import { serveDashboard } from "../http/dashboard.ts";
import type { Exchange, Route } from "../http/exchange.ts";
import { respondError } from "../http/respond.ts";
import { routes } from "../http/routes.ts";
import type { Plane } from "../plane.ts";
import { appRouter } from "../router.ts";
import type { Context } from "../trpc.ts";
import { reportError } from "./report-error.ts";

/** What all of a server's listeners share. */
export interface Site {
  plane: Plane;
  /** The server, as the sender of a request to this URL knows it. */
  serverAt(url: URL): Context["server"];
  dashboardDir: string | undefined;
}

/** Gives a request's URL, or refuses it for its Host or Origin. */
export type Gate = (request: IncomingMessage) => URL;

/** Room for the largest payload with every character escaped. The service applies the real limit. */
export const MAX_CALL_BYTES: number = 8 * MAX_PAYLOAD_BYTES;

const LASTING_MS = 250;

export function handleRequests(site: Site, gate: Gate): RequestListener {
  const { plane } = site;
  const dashboard = site.dashboardDir === undefined ? null : serveDashboard(site.dashboardDir);

  async function dispatch(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange = { plane, request, response, url: gate(request) };
    const path = exchange.url.pathname;
    // Node leaves the body out of an answer to HEAD, which is what many health checks send.
    const method = request.method === "HEAD" && path === "/healthz" ? "GET" : request.method;
    const route = routes.find((route) => route.method === method && matches(route, path));
    if (route?.access === "anyone") return route.handleOpenly(exchange);
    if (route) return route.handle(exchange, requireAccess(await authenticate(exchange), route.access));
    if (path.startsWith("/trpc/")) return callProcedure(site, exchange, await authenticate(exchange));

    const methods = routes.filter((route) => matches(route, path)).map(({ method }) => method);
    if (methods.length > 0) {
      response.setHeader("allow", methods.join(", "));
      throw new ApiError("METHOD_NOT_SUPPORTED", `${quote(path)} takes ${methods.join(" or ")}.`);
    }
    if (dashboard && ["GET", "HEAD"].includes(request.method ?? "") && !path.startsWith("/api/"))
      return dashboard(exchange);
    throw notFound(`There is nothing at ${quote(path)}.`);
  }

  return (request, response) => {
    dispatch(request, response).catch((error: unknown) => {
      respondError(response, reportError(plane, error, request.url?.split("?")[0]));
    });
  };
}

function matches(route: Route, path: string): boolean {
  return route.path.endsWith("/") ? path.startsWith(route.path) : path === route.path;
}

/** A request that lasts, such as a wait, is cut off when its token ends. */
async function authenticate({ plane, request, response, url }: Exchange): Promise<Caller> {
  const credential = credentialOf(request, url);
  const identity = await identify(plane, credential);
  const timer = setTimeout(async () => {
    const closed = new AbortController();
    response.once("close", () => closed.abort());
    if (!response.closed && (await watchIdentity(plane, credential, identity, closed.signal))) response.destroy();
  }, LASTING_MS);
  response.once("close", () => clearTimeout(timer));
  return identity.caller;
}

async function callProcedure(
  { plane, serverAt }: Site,
  { request, response, url }: Exchange,
  caller: Caller,
): Promise<void> {
  const path = url.pathname.slice("/trpc/".length);
  // tRPC would serve these as event streams, which nothing closes when their token is revoked.
  if (path.split(/,|%2c/i).some(isSubscription)) {
    throw new ApiError("METHOD_NOT_SUPPORTED", "Subscriptions need a WebSocket, at /trpc.");
  }
  const refusal = (): ApiError => tooLarge("A call may be at most 8 MiB, and a message's payload at most 1 MiB.");
  const body = request.method === "POST" ? await readBody(request, MAX_CALL_BYTES, refusal) : undefined;
  await nodeHTTPRequestHandler({
    router: appRouter,
    req: Object.assign(request, { body: body || undefined }),
    res: response,
    path,
    allowMethodOverride: true,
    createContext: () => ({ plane, caller, server: serverAt(url) }),
    onError: ({ error, path }) => reportError(plane, error, path),
  });
}

function isSubscription(path: string): boolean {
  const procedures = appRouter._def.procedures as unknown as Record<string, { _def: { type: string } } | undefined>;
  return path.includes("%") || procedures[path]?._def.type === "subscription";
}
