import type { ReactNode } from "react";

interface PageProps {
  title: string;
  /** One sentence on what the page is for. */
  lead?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, lead, actions, narrow, children }: PageProps): ReactNode {
  return (
    <div className={`space-y-4 ${narrow ? "mx-auto max-w-4xl" : ""}`}>
      <div className="flex flex-wrap items-center justify-between gap-3 pt-1">
        <div className="min-w-0 flex-1 basis-52">
          <h1 className="font-semibold text-lg tracking-tight [overflow-wrap:anywhere]">{title}</h1>
          {lead && <div className="mt-0.5 text-muted">{lead}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
