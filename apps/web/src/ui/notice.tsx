import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const TONES = {
  neutral: { Icon: Info, box: "bg-surface", icon: "text-muted" },
  warning: { Icon: TriangleAlert, box: "border-starting/35 bg-starting/8", icon: "text-warning" },
  danger: { Icon: CircleAlert, box: "border-danger/30 bg-danger/6", icon: "text-danger" },
} as const;

interface NoticeProps {
  tone?: keyof typeof TONES;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "neutral", actions, children }: NoticeProps): ReactNode {
  const { Icon, box, icon } = TONES[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={`flex items-start gap-2.5 rounded-lg border px-4 py-2 ${box}`}
    >
      <Icon aria-hidden className={`mt-1.5 size-4 shrink-0 ${icon}`} />
      <div className="flex min-w-0 flex-1 flex-wrap items-start justify-between gap-x-3">
        <div className="min-w-0 flex-1 basis-60 whitespace-pre-wrap py-1 leading-5 [overflow-wrap:anywhere]">
          {children}
        </div>
        {actions && <div className="flex gap-2">{actions}</div>}
      </div>
    </div>
  );
}
