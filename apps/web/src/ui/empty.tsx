import type { ReactNode } from "react";
import { Snippet } from "./snippet.tsx";

interface EmptyProps {
  title: string;
  /** What to run next. */
  command?: string;
  children?: ReactNode;
}

export function Empty({ title, command, children }: EmptyProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-xl flex-col items-center gap-2 px-4 py-12 text-center">
      <p className="font-medium [overflow-wrap:anywhere]">{title}</p>
      {children && <div className="text-balance text-muted">{children}</div>}
      {command && <Snippet text={command} className="mt-2" />}
    </div>
  );
}
