import { z } from "zod";
import { quote } from "../address/quote.ts";
import { cronProblem, isTimezone } from "../schedule/occurrence.ts";
import { minutes } from "../time.ts";
import { countOrNone, text, texts, wholeMs, word } from "./fields.ts";
import type { Schedule, Timing } from "./spec.ts";
import type { Objection } from "./validate.ts";

export const retrySchema = z.strictObject({
  max_retries: countOrNone.optional().describe("Attempts at a scheduled run, the first included. Default: 3."),
  retry_backoff_minutes: z
    .array(z.number().min(0))
    .optional()
    .describe("The wait before each retry; the last repeats. Default: [5, 15, 30]."),
  stale_after_minutes: z
    .number()
    .min(0)
    .optional()
    .describe("How late a run may still be started or retried. Default: 120."),
});

const shared = {
  id: word.max(64),
  args: texts.optional().describe("Appended to run.args for a one-shot, and sent in the request to any other."),
  text: text.optional().describe("Becomes payload.text: the prompt for a harness."),
  key: word.optional().describe("The instance of a keyed agent that gets the run. Default: default."),
  timezone: word.optional().describe("An IANA name. Default: that of the machine that applied the manifest."),
  on_battery: text.optional().describe("dotagent's; ignored."),
  ...retrySchema.shape,
};

export const scheduleSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("cron"),
    weekdays: z.array(z.int().min(0).max(6)).min(1).optional().describe("0 is Sunday. Default: every day."),
    hours: z.array(z.int().min(0).max(23)).min(1),
    minute: z.int().min(0).max(59).optional(),
    ...shared,
  }),
  z.strictObject({ type: z.literal("interval"), interval_minutes: z.number().positive(), ...shared }),
  z.strictObject({
    type: z.literal("expression"),
    expression: word.max(256).describe("Five cron fields, or six with seconds first."),
    ...shared,
  }),
]);

type Declared = z.infer<typeof scheduleSchema>;

export interface ScheduleDefaults extends z.infer<typeof retrySchema> {
  timezone: string;
  manual: boolean;
  /** A harness has to be told something. */
  needsText: boolean;
}

export function resolveSchedule(declared: Declared, defaults: ScheduleDefaults): Schedule {
  const { id, args = [] } = declared;
  const backoff = declared.retry_backoff_minutes ?? defaults.retry_backoff_minutes ?? [5, 15, 30];
  return {
    id,
    timing: timingOf(declared, declared.timezone ?? defaults.timezone),
    manual: defaults.manual,
    args,
    text: declared.text ?? (defaults.needsText ? ["Scheduled run:", id, ...args].join(" ") : null),
    key: declared.key ?? null,
    maxAttempts: Math.max(1, declared.max_retries ?? defaults.max_retries ?? 3),
    backoffMs: backoff.map((wait) => wholeMs(minutes(wait))),
    staleAfterMs: wholeMs(minutes(declared.stale_after_minutes ?? defaults.stale_after_minutes ?? 120)),
  };
}

function timingOf(declared: Declared, timezone: string): Timing {
  if (declared.type === "interval") return { type: "interval", everyMs: wholeMs(minutes(declared.interval_minutes)) };
  if (declared.type === "expression") return { type: "cron", expression: declared.expression.trim(), timezone };
  const list = (values: number[]): string => [...new Set(values)].join(",");
  const weekdays = declared.weekdays ? list(declared.weekdays) : "*";
  return { type: "cron", expression: `${declared.minute ?? 0} ${list(declared.hours)} * * ${weekdays}`, timezone };
}

export function* scheduleObjections(schedules: Schedule[], keyed: boolean): Generator<Objection> {
  const seen = new Set<string>();
  for (const [index, { id, key, timing }] of schedules.entries()) {
    const at = (field: string, message: string): Objection => ({ path: ["schedules", index, field], message });
    if (seen.has(id)) yield at("id", `Two schedules have the id ${quote(id)}. Rename one.`);
    seen.add(id);
    if (key !== null && !keyed) yield at("key", "A schedule's key needs lifecycle.key, the field that it fills.");
    if (timing.type === "interval") continue;
    if (!isTimezone(timing.timezone)) {
      yield at(
        "timezone",
        `${quote(timing.timezone)} is not a time zone. Set timezone to a name like "Europe/Berlin".`,
      );
    }
    const problem = cronProblem(timing.expression);
    if (problem) yield at("expression", `The expression ${quote(timing.expression)} ${problem}`);
  }
}
