import { backupRoutes } from "./backup.ts";
import type { Route } from "./exchange.ts";
import { messageRoutes } from "./messages.ts";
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
    handleOpenly: async ({ response }) => respondJson(response, 200, { ok: true }),
  },
  {
    method: "GET",
    path: "/metrics",
    access: ["viewer"],
    async handle({ plane, response }) {
      const { contentType, text } = await (await import("../metrics/scrape.ts")).scrape(plane);
      response.writeHead(200, { "content-type": contentType }).end(text);
    },
  },
];
