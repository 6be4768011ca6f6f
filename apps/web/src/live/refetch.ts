import type { QueryFilters } from "@tanstack/react-query";
import { queryClient } from "./connection.ts";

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
      await queryClient.invalidateQueries(filters, { cancelRefetch: false });
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
    running = false;
  };
}
