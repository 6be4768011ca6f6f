import { CircleCheck, CircleDashed, CircleMinus, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { ErrorText } from "./error-text.tsx";

const MARKS = {
  passed: { Icon: CircleCheck, colour: "text-good" },
  failed: { Icon: CircleX, colour: "text-danger" },
  waiting: { Icon: CircleDashed, colour: "text-warning" },
  "not judged": { Icon: CircleMinus, colour: "text-muted" },
} as const;

export interface Verdict {
  name: string;
  status: keyof typeof MARKS;
  evidence: string;
}

/** A proof's checks or a rollout's gates, each with its evidence. */
export function Verdicts({ verdicts }: { verdicts: readonly Verdict[] }): ReactNode {
  return (
    <ul className="divide-y">
      {verdicts.map(({ name, status, evidence }) => {
        const { Icon, colour } = MARKS[status];
        return (
          <li
            key={name}
            className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2.5 px-4 py-2.5 sm:grid-cols-[auto_7rem_minmax(0,1fr)]"
          >
            <Icon aria-hidden className={`mt-0.5 size-4 ${colour}`} />
            <span className="font-medium leading-5">
              {name} <span className="sr-only">{status}</span>
            </span>
            <div className={`max-sm:col-start-2 ${status === "failed" ? "text-danger" : "text-muted"}`}>
              <ErrorText text={evidence} />
            </div>
          </li>
        );
      })}
    </ul>
  );
}
