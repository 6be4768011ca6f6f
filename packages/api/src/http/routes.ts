import { backupRoutes } from "./backup.ts";
import { messageRoutes } from "./messages.ts";
import type { Route } from "./exchange.ts";
import { respondJson } from "./respond.ts";
import { sessionRoutes } from "./session.ts";

/** Every endpoint beside tRPC and the dashboard's files. */
export const routes: Route[] = [
  ...messageRoutes,
  ...sessionRoutes,
  ...backupRoutes,
  {
    method: "GET",
    path: "/healthz",
    access: "anyone",
    handle: async ({ response }) => respondJson(response, 200, { ok: true }),
  },
];
