import { type ComponentProps, type MouseEvent, type ReactNode, useState } from "react";
import { twMerge } from "tailwind-merge";

const LOOKS = {
  plain: "border border-edge bg-surface hover:bg-subtle",
  primary: "bg-accent-solid text-white hover:brightness-110",
  danger: "bg-danger-solid text-white hover:brightness-110",
  // A table has dozens of these, and opacity would make the browser composite each by itself.
  quiet: "hover:bg-ink/8 disabled:text-muted/35! disabled:opacity-100",
} as const;

export interface ButtonProps extends Omit<ComponentProps<"button">, "onClick"> {
  look?: keyof typeof LOOKS;
  small?: boolean;
  /** While a returned promise is pending, the button shows that and ignores clicks. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({ look = "plain", small, className, onClick, ...rest }: ButtonProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const click = (event: MouseEvent<HTMLButtonElement>): void => {
    // After the first click of a double, another approval or row may have slid under the pointer.
    if (busy || event.detail > 1) return;
    const result = onClick?.(event);
    if (!(result instanceof Promise)) return;
    setBusy(true);
    void result.finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      aria-busy={busy || undefined}
      onClick={click}
      className={twMerge(
        "inline-flex shrink-0 cursor-pointer items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium",
        "disabled:pointer-events-none disabled:opacity-35 aria-busy:animate-pulse aria-busy:cursor-progress [&_svg]:size-3.5",
        small ? "h-7 px-2 text-xs" : "h-10 px-3 sm:h-8",
        LOOKS[look],
        className,
      )}
      {...rest}
    />
  );
}

/** A button with an icon in place of its label. */
export function IconButton({ label, className, ...rest }: ButtonProps & { label: string }): ReactNode {
  return (
    <Button
      small
      look="quiet"
      aria-label={label}
      title={label}
      className={twMerge("w-7 px-0 text-muted", className)}
      {...rest}
    />
  );
}
