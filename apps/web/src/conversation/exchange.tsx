import type { MessageStatus } from "@torpor/core/lifecycle/words";
import { safeLine, safeText } from "@torpor/core/safe-text";
import type { Message } from "@torpor/core/views";
import { type FC, memo, type ReactNode } from "react";
import { cancelMessage, retryMessage } from "../controls/messages.ts";
import { useRole } from "../live/session.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorText } from "../ui/error-text.tsx";
import { Time } from "../ui/time.tsx";
import { counted, formatLatency } from "../words/quantities.ts";
import { localTimes } from "../words/times.ts";
import { Answer, Request } from "./texts.tsx";

const STATUS_TONES: Record<MessageStatus, Tone> = {
  queued: "neutral",
  running: "accent",
  answered: "good",
  failed: "danger",
  interrupted: "warning",
  cancelled: "neutral",
};

interface ExchangeProps {
  message: Message;
  live: string | undefined;
}

/** A message, and what became of it. */
export const Exchange: FC<ExchangeProps> = memo(({ message, live }: ExchangeProps) => {
  const { id, status, actor, source, createdAt, error, waiting } = message;
  const operator = useRole("operator");
  const open = status === "queued" || status === "running";
  return (
    <li className="space-y-2 p-4">
      <div className="flex min-h-7 items-center gap-2 text-muted text-xs">
        <p className="min-w-0 flex-1 [overflow-wrap:anywhere]">
          <span className="font-medium text-ink">{safeLine(actor, 80)}</span> via {source} · <Time at={createdAt} />
          <span className="max-sm:hidden">{describeWork(message)}</span>
        </p>
        {operator && status !== "answered" && (
          <Button small onClick={() => (open ? cancelMessage(id) : retryMessage(id))} className="text-ink">
            {open ? "Cancel" : "Retry"}
          </Button>
        )}
        <Badge tone={STATUS_TONES[status]}>{status}</Badge>
      </div>
      <Request message={message} />
      {status === "queued" && waiting && <p className="text-muted">{localTimes(safeText(waiting))}</p>}
      {status === "running" && <LiveText text={live ?? ""} />}
      <Answer message={message} />
      {error && error !== message.output && (
        <div className={status === "failed" ? "text-danger" : "text-muted"}>
          <ErrorText text={error} />
        </div>
      )}
    </li>
  );
});

function describeWork({ generation, toolCalls, startedAt, endedAt }: Message): string {
  const parts = [
    generation !== null && `generation ${generation}`,
    toolCalls > 0 && counted(toolCalls, "tool call"),
    startedAt && endedAt && `took ${formatLatency(Date.parse(endedAt) - Date.parse(startedAt))}`,
  ];
  return parts.map((part) => (part ? ` · ${part}` : "")).join("");
}

export function LiveText({ text }: { text: string }): ReactNode {
  return (
    <p className="whitespace-pre-wrap leading-relaxed [overflow-wrap:anywhere]">
      {safeText(text)}
      <span aria-hidden className="ml-0.5 inline-block h-3.5 w-1.5 bg-accent align-middle motion-safe:animate-pulse" />
    </p>
  );
}
