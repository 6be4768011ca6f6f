import { safeLine, safeText } from "@torpor/core/safe-text";
import type { ReactNode } from "react";

const MOST_SHOWN = 20_000;

/** An error's first line. The rest, which is often the end of a log, opens on request. */
export function ErrorText({ text }: { text: string }): ReactNode {
  const whole = safeText(text.slice(0, MOST_SHOWN)).trim();
  const first = safeLine(whole.split("\n", 1).join(""), 240);
  if (first === whole) return <p className="leading-5 [overflow-wrap:anywhere]">{whole}</p>;
  return (
    <details className="group leading-5 [overflow-wrap:anywhere]">
      <summary className="block cursor-pointer [&::-webkit-details-marker]:hidden">
        {first}{" "}
        <span className="link whitespace-nowrap text-xs after:content-['Show_all'] group-open:after:content-['Hide']" />
      </summary>
      <pre className="mt-2 whitespace-pre-wrap rounded-md bg-ink/5 p-3 text-ink text-xs leading-5">{whole}</pre>
    </details>
  );
}
