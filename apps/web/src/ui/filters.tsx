import { Search } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { setParameters, useParameter } from "../live/url-state.ts";
import { Input, Select } from "./fields.tsx";
import { Key } from "./key.tsx";
import { useShortcuts } from "./shortcuts.ts";

/** A row of filters. On a phone it scrolls sideways, and leaves the screen to the list. */
export function Filters({ children, onChange }: { children: ReactNode; onChange?: () => void }): ReactNode {
  return (
    <search onChange={onChange} className="tab-strip flex items-center gap-2 border-b p-3 md:flex-wrap md:px-4">
      {children}
    </search>
  );
}

/** A search box whose text is the `q` parameter. */
export function SearchFilter({ label }: { label: string }): ReactNode {
  const box = useRef<HTMLInputElement>(null);
  const text = useParameter("q");
  useShortcuts({ "/": () => box.current?.focus() });
  // The URL follows the keys a moment later, so it must not write over a box that is being typed in.
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = text;
  }, [text]);
  return (
    <div className="relative w-48 shrink-0 sm:w-64">
      <Search aria-hidden className="pointer-events-none absolute inset-y-0 left-2.5 my-auto size-3.5 text-muted" />
      <Input
        ref={box}
        type="search"
        aria-label={label}
        placeholder={label}
        defaultValue={text}
        onChange={(event) => setParameters({ q: event.target.value })}
        // The keys of the list work only outside the box.
        onKeyDown={({ key, nativeEvent, currentTarget }) =>
          key === "Enter" && !nativeEvent.isComposing && currentTarget.blur()
        }
        className="peer pl-8"
      />
      <span className="pointer-events-none absolute inset-y-0 right-1.5 hidden items-center sm:peer-placeholder-shown:flex">
        <Key>/</Key>
      </span>
    </div>
  );
}

const MOST_CHOICES = 300;

interface ChoiceFilterProps {
  parameter: string;
  label: string;
  /** What having no value is called. */
  none: string;
  choices: readonly (string | readonly [value: string, label: string])[];
}

/** A drop-down whose value is a query parameter. */
export function ChoiceFilter({ parameter, label, none, choices }: ChoiceFilterProps): ReactNode {
  const value = useParameter(parameter);
  const options = new Map(
    choices.slice(0, MOST_CHOICES).map((choice) => (typeof choice === "string" ? [choice, choice] : choice)),
  );
  // A link may filter on something that has since gone. Show that, or the empty list has no explanation.
  if (value && !options.has(value)) options.set(value, value);
  return (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => setParameters({ [parameter]: event.target.value })}
      className={`max-w-40 shrink-0 ${value ? "" : "text-muted"}`}
    >
      <option value="">{none}</option>
      {[...options].map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
      {choices.length > MOST_CHOICES && <option disabled>Search for the rest</option>}
    </Select>
  );
}
