import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { twMerge } from "tailwind-merge";

// Phones zoom in on a field whose text is smaller than 16 px.
export const CONTROL: string =
  "h-10 w-full min-w-0 rounded-md border border-edge bg-surface px-2.5 text-base -outline-offset-1! placeholder:text-muted sm:h-8 sm:text-sm";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <input
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      className={twMerge(CONTROL, className)}
      {...rest}
    />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={twMerge("relative block min-w-0", className)}>
      <select className={twMerge(CONTROL, "cursor-pointer appearance-none truncate pr-7")} {...rest} />
      <ChevronDown aria-hidden className="pointer-events-none absolute inset-y-0 right-2 my-auto size-3.5 text-muted" />
    </span>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  children: (control: { id: string; "aria-describedby": string | undefined }) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1">
      <label htmlFor={id} className="block font-medium text-xs">
        {label}
      </label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Omit<FieldProps, "children"> & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <Input {...control} {...rest} />}
    </Field>
  );
}

export function SelectField({
  label,
  hint,
  ...rest
}: Omit<FieldProps, "children"> & ComponentProps<"select">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <Select {...control} {...rest} />}
    </Field>
  );
}

export function Checkbox({ children, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <label className="flex cursor-pointer items-start gap-2 leading-5">
      <input type="checkbox" className="mt-[3px] shrink-0" {...rest} />
      <span>{children}</span>
    </label>
  );
}

/** A form's field, trimmed, or `undefined` if it was left empty. */
export const filled = (form: FormData, name: string): string | undefined =>
  String(form.get(name) ?? "").trim() || undefined;
