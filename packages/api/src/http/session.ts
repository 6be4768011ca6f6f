import { requireAccess } from "../auth/access.ts";
import type { Caller } from "../auth/caller.ts";
import { sessionCookies, sessionOf } from "../auth/credential.ts";
import { identify } from "../auth/identify.ts";
import { endSession, redeemSignInLink, startSession } from "../auth/sign-in.ts";
import { ApiError } from "../errors.ts";
import type { Route } from "./exchange.ts";
import { respondJson } from "./respond.ts";

const describe = (caller: Caller | null) =>
  caller?.kind === "person" ? { signedIn: true, name: caller.actor, role: caller.role } : { signedIn: false };

/** Signing a browser in, by a one-time link or a pasted token, and out. */
export const sessionRoutes: Route[] = [
  {
    method: "GET",
    path: "/sign-in",
    access: "anyone",
    async handleOpenly({ plane, response, url }) {
      const secret = await redeemSignInLink(plane, url.searchParams.get("code") ?? "");
      if (secret) response.setHeader("set-cookie", sessionCookies(url, secret));
      response.writeHead(303, { location: secret ? "/" : "/?link=expired", "cache-control": "no-store" }).end();
    },
  },
  {
    method: "GET",
    path: "/session",
    access: "anyone",
    async handleOpenly({ plane, request, response, url }) {
      const secret = sessionOf(request, url);
      const identity = secret
        ? await identify(plane, { secret, source: "dashboard" }).catch((error: unknown) => {
            if (!(error instanceof ApiError)) throw error;
          })
        : null;
      respondJson(response, 200, describe(identity?.caller ?? null));
    },
  },
  {
    method: "POST",
    path: "/session",
    access: ["viewer"],
    async handle({ plane, response, url }, caller) {
      const secret = await startSession(plane, requireAccess(caller, ["viewer"]).tokenId);
      response.setHeader("set-cookie", sessionCookies(url, secret));
      respondJson(response, 200, describe(caller));
    },
  },
  {
    method: "DELETE",
    path: "/session",
    access: "anyone",
    async handleOpenly({ plane, request, response, url }) {
      const secret = sessionOf(request, url);
      if (secret) await endSession(plane, secret);
      response.setHeader("set-cookie", sessionCookies(url, null));
      respondJson(response, 200, describe(null));
    },
  },
];
