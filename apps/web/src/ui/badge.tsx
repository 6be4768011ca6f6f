import type { ReactNode } from "react";

export type Tone = "neutral" | "accent" | "good" | "warning" | "danger";

const TONES: Record<Tone, string> = {
  neutral: "bg-ink/6 text-muted",
  accent: "bg-accent/10 text-accent",
  good: "bg-good/10 text-good",
  warning: "bg-starting/13 text-warning",
  danger: "bg-danger/10 text-danger",
};

export function Badge({
  tone = "neutral",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span
      title={title}
      className={`inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-[11px] tabular-nums ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}
