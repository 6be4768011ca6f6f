import type { AnyTRPCProcedure } from "@trpc/server";
import { unauthorized } from "../errors.ts";
import { appRouter } from "../router.ts";
import type { Context } from "../trpc.ts";

export interface SocketContext extends Context {
  /** Aborts when the socket closes, or its token ends. */
  gone: AbortSignal;
  /** Resolves when the socket has room for more. */
  drained(): Promise<void>;
}

type Call = Parameters<AnyTRPCProcedure>[0];

/**
 * The router as sockets call it. It adds what tRPC's adapter lacks: a call that waits stops when its socket
 * closes, and a subscription is read no faster than its client takes it.
 */
export const socketRouter: typeof appRouter = {
  ...appRouter,
  _def: {
    ...appRouter._def,
    procedures: Object.assign(
      Object.create(null),
      Object.fromEntries(
        Object.entries(appRouter._def.procedures).map(([path, procedure]) => [
          path,
          tieToSocket(procedure as unknown as AnyTRPCProcedure),
        ]),
      ),
    ),
  },
};

function tieToSocket(procedure: AnyTRPCProcedure): AnyTRPCProcedure {
  return Object.assign(async (call: Call) => {
    const { gone, drained } = call.ctx as SocketContext;
    if (gone.aborted) throw unauthorized("This connection has ended.");
    if (call.type !== "subscription") return procedure({ ...call, signal: gone });
    const result = await procedure(call);
    return Symbol.asyncIterator in result ? paced(result[Symbol.asyncIterator](), drained) : result;
  }, procedure);
}

function paced<Item>(items: AsyncIterator<Item>, drained: () => Promise<void>): AsyncIterable<Item> {
  return {
    [Symbol.asyncIterator]: () => ({
      next: () => drained().then(() => items.next()),
      return: async () => (await items.return?.()) ?? { done: true, value: undefined },
    }),
  };
}
