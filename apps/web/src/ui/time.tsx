import type { ReactNode } from "react";
import { useClock } from "../live/clock.ts";
import { formatRelative, formatSpan } from "../words/quantities.ts";
import { formatExact } from "../words/times.ts";

const PHRASES = {
  relative: formatRelative,
  elapsed: (at: number, now: number) => formatSpan(now - at),
  left: (at: number, now: number) => formatSpan(at - now),
} as const;

/** "3 min ago", kept current, with the exact time on hover. */
export function Time({ at, as = "relative" }: { at: string | number; as?: keyof typeof PHRASES }): ReactNode {
  const moment = new Date(at);
  const text = useClock((now) => PHRASES[as](moment.getTime(), now));
  return (
    <time dateTime={moment.toISOString()} title={formatExact(at)} className="whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}
