import { type ReactNode, useState } from "react";
import { formatCount } from "../words/quantities.ts";
import { Button } from "./button.tsx";

/** The start of a list that may be long, and the button that shows more of it. */
export function useFirstFew<Item>(items: readonly Item[], step: number): [shown: Item[], more: ReactNode] {
  const [count, setCount] = useState(step);
  const more = items.length > count && (
    <More onClick={() => setCount(count * 2)}>Show more ({formatCount(items.length - count)} left)</More>
  );
  return [items.slice(0, count), more];
}

export function More({ onClick, children }: { onClick: () => unknown; children: ReactNode }): ReactNode {
  return (
    <div className="p-2 text-center">
      <Button small look="quiet" onClick={onClick} className="text-muted">
        {children}
      </Button>
    </div>
  );
}
