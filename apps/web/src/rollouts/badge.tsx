import type { Rollout, RolloutStatus } from "@torpor/core/rollout/views";
import { safeLine } from "@torpor/core/safe-text";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../ui/badge.tsx";

const TONES: Record<RolloutStatus, Tone> = {
  running: "accent",
  paused: "warning",
  completed: "good",
  rolled_back: "danger",
  aborted: "neutral",
};

export const rolloutHref = (id: string): string => `/rollouts?${new URLSearchParams({ id })}`;

export const describeSelector = (selector: Rollout["selector"]): string =>
  safeLine(
    Object.entries(selector)
      .map((pair) => pair.join("="))
      .join(", "),
    200,
  ) || "every agent";

export function StageName({ index, label }: { index: number; label: string }): ReactNode {
  return (
    <span className="font-medium">
      Stage {index + 1} {label.endsWith("%") && <span className="font-normal text-muted">({label})</span>}
    </span>
  );
}

export function RolloutBadge({ rollout: { status, inForce } }: { rollout: Rollout }): ReactNode {
  if (status === "completed" && !inForce) return <Badge>dropped</Badge>;
  return <Badge tone={TONES[status]}>{status.replace("_", " ")}</Badge>;
}
