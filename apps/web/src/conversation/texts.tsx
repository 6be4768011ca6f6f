import { safeText } from "@torpor/core/safe-text";
import type { Message } from "@torpor/core/views";
import { Download } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import stripAnsi from "strip-ansi";
import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";
import { Button } from "../ui/button.tsx";

const Markdown = lazy(() => import("../ui/markdown.tsx"));

const MOST_SHOWN = 64_000;
// Some Markdown takes quadratic time to parse, and an agent must not be able to freeze the page.
const MOST_AS_MARKDOWN = 12_000;

export function Request({ message: { address, payload } }: { message: Message }): ReactNode {
  const { text, ...others } =
    typeof payload === "object" && !Array.isArray(payload) ? ({ ...payload } as Record<string, unknown>) : {};
  const prose = typeof text === "string";
  // The field that picked the instance says nothing that the address doesn't.
  const extras = Object.entries(others).filter(([, value]) => value !== address.split("/")[1]);
  const rest = prose ? (extras.length > 0 ? Object.fromEntries(extras) : undefined) : payload;
  return (
    <div className="w-fit max-w-full space-y-1 whitespace-pre-wrap rounded-lg bg-subtle px-3 py-2 leading-5 [overflow-wrap:anywhere]">
      {prose && <p>{clip(text)}</p>}
      {rest !== undefined && (
        <code className={`block text-xs ${prose ? "text-muted" : ""}`}>{clip(JSON.stringify(rest))}</code>
      )}
    </div>
  );
}

const clip = (text: string): string => `${safeText(text.slice(0, MOST_SHOWN))}${text.length > MOST_SHOWN ? "…" : ""}`;

export function Answer({ message: { id, output, truncated } }: { message: Message }): ReactNode {
  const text = clip(stripAnsi(output ?? ""));
  const plain = <p className="whitespace-pre-wrap leading-relaxed [overflow-wrap:anywhere]">{text}</p>;
  return (
    <>
      {text &&
        (text.length > MOST_AS_MARKDOWN ? (
          plain
        ) : (
          <Suspense fallback={plain}>
            <Markdown text={text} />
          </Suspense>
        ))}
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
