import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describeError } from "../live/act.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

interface LoadedProps<Data> {
  query: UseQueryResult<Data, unknown>;
  children: (data: Data) => ReactNode;
}

/** Shows a query's result, or that it is on its way, or why it failed. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (!query.error) return query.data === undefined ? <Loading /> : children(query.data);
  return (
    <>
      <div className="p-3">
        <Notice
          tone="warning"
          actions={
            <Button small onClick={() => query.refetch()}>
              Try again
            </Button>
          }
        >
          {describeError(query.error)}
        </Notice>
      </div>
      {query.data !== undefined && children(query.data)}
    </>
  );
}

export function Loading(): ReactNode {
  return (
    <p role="status" className="px-4 py-12 text-center text-muted">
      Loading…
    </p>
  );
}
