import { QueryClient } from "@tanstack/react-query";
import { withSessionKey } from "@torpor/client/dashboard-key";
import type { AppRouter, Client } from "@torpor/client/router";
import { backoff, hours, seconds } from "@torpor/core/time";
import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import { createTRPCOptionsProxy, type TRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { createStore, type Store } from "./store.ts";

/** When the connection was lost, or `null` while it holds. */
export const lostAt: Store<number | null> = createStore<number | null>(null);

export function markLost(): void {
  if (lostAt.get() === null) lostAt.set(Date.now());
}

/** A socket that is given up on takes the browser a long while more to close, if its peer has gone silent. */
class PromptSocket extends WebSocket {
  override close(code?: number, reason?: string): void {
    markLost();
    super.close(code, reason);
  }
}

const socket = createWSClient({
  WebSocket: PromptSocket,
  url: () => `${location.origin.replace(/^http/, "ws")}${withSessionKey("/trpc", window)}`,
  // Nothing connects while pages are exported, or before the visitor is known to be signed in.
  lazy: { enabled: true, closeMs: hours(1) },
  keepAlive: { enabled: true, intervalMs: seconds(5), pongTimeoutMs: seconds(10) },
  retryDelayMs: (attempt) => backoff(attempt, 250, seconds(3)),
  onClose: markLost,
});

export const disconnect = (): Promise<void> => socket.close();

/** The server says when a list has changed, so nothing is fetched again on a timer or on focus. */
export const queryClient: QueryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" } },
});

export const api: Client = createTRPCClient<AppRouter>({ links: [wsLink({ client: socket })] });
export const trpc: TRPCOptionsProxy<AppRouter> = createTRPCOptionsProxy<AppRouter>({ client: api, queryClient });
