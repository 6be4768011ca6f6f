import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { twMerge } from "tailwind-merge";
import { IconButton } from "./button.tsx";

/** A command, or lines of a manifest, to be copied. */
export function Snippet({ text, className }: { text: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState<string | null>(null);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      toast.error("The browser did not allow copying", { description: "Select the text and copy it yourself." });
    }
  };
  return (
    <div
      className={twMerge("flex max-w-full items-start gap-2 rounded-md border bg-subtle p-1 pl-3 text-left", className)}
    >
      <pre className="min-w-0 flex-1 whitespace-pre-wrap py-1 text-ink text-xs leading-5 [overflow-wrap:anywhere]">
        {text}
      </pre>
      <IconButton label={copied === text ? "Copied" : "Copy"} onClick={copy}>
        {copied === text ? <Check /> : <Copy />}
      </IconButton>
    </div>
  );
}
