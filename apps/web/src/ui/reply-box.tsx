import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { twMerge } from "tailwind-merge";
import { CONTROL } from "./fields.tsx";

/** A text box that grows with its text. Enter sends it, and Shift+Enter starts a line. */
export function ReplyBox({
  onSend,
  className,
  ...rest
}: ComponentProps<"textarea"> & { onSend: () => void }): ReactNode {
  const press = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.key === "Escape") event.currentTarget.blur();
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onSend();
  };
  return (
    <textarea
      rows={1}
      onKeyDown={press}
      className={twMerge(
        CONTROL,
        "field-sizing-content block h-auto max-h-48 resize-none py-2 sm:h-auto sm:py-[5px] sm:leading-5",
        className,
      )}
      {...rest}
    />
  );
}
