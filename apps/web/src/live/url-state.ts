import { useSearchParams } from "next/navigation";

/** Changes query parameters in place, so that a view can be bookmarked and shared. An empty value removes its name. */
export function setParameters(changes: Record<string, string | null>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
}

export function useParameter(name: string): string {
  return useSearchParams().get(name) ?? "";
}

/** A parameter with a fixed set of values. Anything else reads as the first. */
export function useChoice<Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]): Choice {
  const value = useParameter(name);
  return choices.find((choice) => choice === value) ?? choices[0];
}
