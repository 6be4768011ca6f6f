import { initTRPC } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { type Access, requireAccess } from "./auth/access.ts";
import type { Caller } from "./auth/caller.ts";
import { explainError } from "./explain-error.ts";
import type { Plane } from "./plane.ts";

export interface Context {
  plane: Plane;
  caller: Caller;
  /** The serving process, for the `system` procedures. */
  server: { url: string; stop(): void };
  /** On a WebSocket, all that has arrived so far, unfinished frames included. */
  bytesRead?: () => number;
}

const t = initTRPC.context<Context>().create({
  errorFormatter({ error }) {
    const explained = explainError(error);
    return {
      message: explained.message,
      code: TRPC_ERROR_CODES_BY_KEY[explained.code],
      data: { code: explained.code, httpStatus: getHTTPStatusCodeFromError(explained), ...explained.details },
    };
  },
});

export const router = t.router;

/**
 * The only way to make a procedure, so that none is open by default. A run's or a webhook's token only
 * gets as far as the service, which decides what it may touch.
 */
export function procedureFor<Who extends Access>(...access: [Who, ...Who[]]) {
  return t.procedure.use(({ ctx, next }) => next({ ctx: { caller: requireAccess(ctx.caller, access) } }));
}

/** Reads. */
export const viewerProcedure = procedureFor("viewer");
/** Works with the agents that are declared: messages, wakes, leases, approvals. */
export const operatorProcedure = procedureFor("operator");
/** Declares agents, and manages hosts, tokens and the server. */
export const adminProcedure = procedureFor("admin");
export const hostProcedure = procedureFor("host");
