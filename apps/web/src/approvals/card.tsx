import { safeLine, safeText } from "@torpor/core/safe-text";
import type { Approval } from "@torpor/core/views";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useRole } from "../live/session.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ReplyBox } from "../ui/reply-box.tsx";
import { isShortcut } from "../ui/shortcuts.ts";
import { Time } from "../ui/time.tsx";
import { type Decision, decide } from "./decide.ts";
import { Detail } from "./detail.tsx";
import { useSteady } from "./steady.ts";

/** One approval or question. Its keys work only while it has the focus, so that a stray press decides nothing. */
export function ApprovalCard({ approval, place }: { approval: Approval; place: number }): ReactNode {
  const { id, address, kind, title, detail, options, coldSafe, createdAt } = approval;
  const operator = useRole("operator");
  const steady = useSteady(place);
  const words = useRef<HTMLTextAreaElement>(null);
  const question = kind === "question";
  const settle = (decision: Decision, text = words.current?.value): Promise<boolean> => decide(id, decision, text);

  const press = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.key === "Escape") event.currentTarget.focus();
    if (!operator || event.repeat || !isShortcut(event.nativeEvent)) return;
    const option = options[Number(event.key) - 1];
    if (option !== undefined) void settle("answer", option);
    else if (event.key === "a" && !question) void settle("allow");
    else if (event.key === "d") void settle("deny");
    else if (event.key === "r") words.current?.focus();
    else return;
    event.preventDefault();
  };
  const reply = (): Promise<boolean> | undefined => {
    if (words.current?.value.trim()) return settle(question ? "answer" : "deny");
    words.current?.focus();
  };

  return (
    <article
      aria-label={`${address}: ${safeLine(title, 200)}`}
      tabIndex={-1}
      onKeyDown={press}
      className="scroll-mb-4 space-y-3 rounded-lg border bg-surface p-4"
    >
      <div className="space-y-1.5">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
          <Badge tone="warning">{question ? "question" : "approval"}</Badge>
          <AddressLink address={address} />
          <Time at={createdAt} />
          <span className="ml-auto max-sm:hidden">
            {coldSafe ? "Can wait while cold" : "Holds its memory until you decide"}
          </span>
        </p>
        <h2 className="whitespace-pre-wrap font-medium text-[15px] leading-snug [overflow-wrap:anywhere]">
          {safeText(title)}
        </h2>
      </div>
      {detail && <Detail text={detail} />}
      {options.length > 0 && (
        <div className="flex flex-wrap gap-2">
          {options.map((option, index) => (
            <Button
              key={option}
              disabled={!operator || !steady}
              onClick={() => settle("answer", option)}
              className="h-auto min-h-11 shrink whitespace-normal py-1 text-left [overflow-wrap:anywhere] max-sm:w-full sm:h-auto sm:min-h-8"
            >
              {index < 9 && (
                <span aria-hidden className="text-muted max-sm:hidden">
                  {index + 1}
                </span>
              )}
              {safeText(option)}
            </Button>
          ))}
        </div>
      )}
      {operator && (
        <div className="grid grid-cols-2 items-end gap-2 sm:flex">
          <ReplyBox
            onSend={reply}
            ref={words}
            aria-label={question ? "Your reply" : "Reason"}
            placeholder={question ? "Your reply (Shift+Enter starts a line)" : "Reason, if you deny it (optional)"}
            className="col-span-2"
          />
          <Button onClick={() => settle("deny")} className="h-11 sm:w-20">
            Deny
          </Button>
          <Button
            look="primary"
            disabled={!steady}
            onClick={question ? reply : () => settle("allow")}
            className="h-11 sm:w-20"
          >
            {question ? "Answer" : "Allow"}
          </Button>
        </div>
      )}
    </article>
  );
}
