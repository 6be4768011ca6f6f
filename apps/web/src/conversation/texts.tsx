import { safeText } from "@torpor/core/safe-text";
import type { Message } from "@torpor/core/views";
import { Download } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import stripAnsi from "strip-ansi";
import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";
import { Button } from "../ui/button.tsx";
import { useNearView } from "../ui/near-view.ts";

const Markdown = lazy(() => import("../ui/markdown.tsx"));

// Some Markdown takes quadratic time to parse, and an agent must not be able to freeze the page.
const MOST_AS_MARKDOWN = 12_000;
const MOST_UNASKED = 2000;
const MOST_SHOWN = 64_000;

export function Request({ message: { address, payload } }: { message: Message }): ReactNode {
  const { text, ...others } =
    typeof payload === "object" && !Array.isArray(payload) ? ({ ...payload } as Record<string, unknown>) : {};
  const prose = typeof text === "string";
  // The field that picked the instance says nothing that the address doesn't.
  const extras = Object.entries(others).filter(([, value]) => value !== address.split("/")[1]);
  const rest = prose ? (extras.length > 0 ? Object.fromEntries(extras) : undefined) : payload;
  return (
    <div className="w-fit max-w-full space-y-1 whitespace-pre-wrap rounded-lg bg-subtle px-3 py-2 leading-5 [overflow-wrap:anywhere]">
      {prose && (
        <p>
          <Folded text={text} />
        </p>
      )}
      {rest !== undefined && (
        <code className={`block text-xs ${prose ? "text-muted" : ""}`}>
          <Folded text={JSON.stringify(rest)} />
        </code>
      )}
    </div>
  );
}

/** The start of a long text. Laying out every one in full would take seconds, and bury the conversation. */
function Folded({ text }: { text: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const most = open ? MOST_SHOWN : MOST_UNASKED;
  return (
    <>
      {safeText(text.slice(0, most))}
      {text.length > most && "…"}{" "}
      {text.length > MOST_UNASKED && (
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
          className="link cursor-pointer font-sans text-xs"
        >
          {open ? "Show less" : "Show more"}
        </button>
      )}
    </>
  );
}

export function Answer({ message: { id, output, truncated } }: { message: Message }): ReactNode {
  const [near, ref] = useNearView();
  const text = stripAnsi(output ?? "");
  const short = text.length <= MOST_AS_MARKDOWN;
  // It takes about the room that its Markdown will, so few are near the screen at once.
  const plain = (
    <p className="whitespace-pre-wrap leading-relaxed [overflow-wrap:anywhere]">
      {short ? safeText(text) : <Folded text={text} />}
    </p>
  );
  return (
    <>
      {text && (
        <div ref={ref}>
          <Suspense fallback={plain}>{near && short ? <Markdown text={safeText(text)} /> : plain}</Suspense>
        </div>
      )}
      {(truncated || (output?.length ?? 0) > MOST_SHOWN) && (
        <Button small onClick={() => act("Could not fetch the message", () => download(id))}>
          <Download /> Too long to show: download the whole message
        </Button>
      )}
    </>
  );
}

async function download(id: string): Promise<void> {
  const message = await api.messages.get.query({ id });
  const href = URL.createObjectURL(new Blob([JSON.stringify(message, null, 2)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${id}.json` }).click();
  URL.revokeObjectURL(href);
}
