import type { Route } from "./exchange.ts";
import { respondJson } from "./respond.ts";
import { sessionRoutes } from "./session.ts";

/** Every endpoint beside tRPC and the dashboard's files. */
export const routes: Route[] = [
  ...sessionRoutes,
  {
    method: "GET",
    path: "/healthz",
    access: "anyone",
    handle: async ({ response }) => respondJson(response, 200, { ok: true }),
  },
];
