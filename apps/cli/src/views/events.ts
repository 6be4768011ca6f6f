import { safeLine } from "@torpor/core/safe-text";
import type { Event } from "@torpor/core/views";
import { note, print } from "../output/print.ts";

export function printEvents(events: Event[]): void {
  if (events.length === 0) note("No events.");
  else print(events.map(lineOf).join("\n"));
}

export function printEvent(event: Event): void {
  print(lineOf(event));
}

/** Of fixed widths, so that lines that come later still line up. `!` marks a critical one. */
function lineOf({ id, at, critical, type, summary, actor }: Event): string {
  const time = `${at.slice(0, 19)}Z`;
  return safeLine(
    `${String(id).padStart(6)}  ${time} ${critical ? "!" : " "} ${type.padEnd(20)}  ${summary}  (${actor})`,
  );
}
