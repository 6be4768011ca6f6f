import type { State } from "@torpor/core/lifecycle/words";
import type { ReactNode } from "react";

export const STATES: readonly State[] = ["active", "starting", "quiescing", "cold"];

// A shape as well as a colour, so that no state depends on telling colours apart.
const SHAPES: Record<State, ReactNode> = {
  active: <circle cx="5" cy="5" r="4" className="fill-active" />,
  starting: <path d="M5 .8 9.5 9h-9z" className="fill-starting" />,
  quiescing: <path d="M5 9.2 .5 1h9z" className="fill-quiescing" />,
  cold: <circle cx="5" cy="5" r="3.4" strokeWidth="1.4" className="fill-none stroke-cold" />,
};

export function StateMark({ state }: { state: State }): ReactNode {
  return (
    <svg aria-hidden="true" viewBox="0 0 10 10" className="size-2.5 shrink-0">
      {SHAPES[state]}
    </svg>
  );
}

export function StateLabel({ state }: { state: State }): ReactNode {
  return (
    <span className={`inline-flex items-center gap-1.5 ${state === "cold" ? "text-muted" : ""}`}>
      <StateMark state={state} />
      {state}
    </span>
  );
}
