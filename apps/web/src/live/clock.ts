import { seconds } from "@torpor/core/time";
import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let ticker: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  ticker ??= setInterval(() => {
    for (const notify of listeners) notify();
  }, seconds(1));
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(ticker);
    ticker = undefined;
  };
}

/** Reads something off the clock. One ticker serves the page, and a component renders only when its reading changes. */
export function useClock<Reading extends string | number | boolean>(read: (now: number) => Reading): Reading {
  // React reads twice and expects the same answer, so the reading may not move with every millisecond.
  const snapshot = (): Reading => read(Math.floor(Date.now() / seconds(1)) * seconds(1));
  return useSyncExternalStore(subscribe, snapshot, snapshot);
}
