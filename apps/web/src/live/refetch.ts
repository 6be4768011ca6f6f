import type { QueryFilters } from "@tanstack/react-query";
import { seconds } from "@torpor/core/time";
import { queryClient } from "./connection.ts";

/** However busy the fleet, a slow query such as a search keeps the database at work for only a part of the time. */
const REST_PER_WORK = 2;

/**
 * Returns a function that brings some queries up to date. Calls during a fetch add up to one more fetch after it:
 * cancelling instead would starve a slow query on a busy fleet, and joining it would miss the last change.
 */
export function refetcher(filters: QueryFilters, pauseMs = 0): () => Promise<void> {
  let running = false;
  let due = false;
  return async () => {
    due = true;
    if (running) return;
    running = true;
    while (due) {
      due = queryClient.isFetching(filters) > 0;
      const began = performance.now();
      await queryClient.invalidateQueries(filters, { cancelRefetch: false });
      const restMs = Math.min((performance.now() - began) * REST_PER_WORK, seconds(5));
      await new Promise((resolve) => setTimeout(resolve, Math.max(pauseMs, restMs)));
    }
    running = false;
  };
}
