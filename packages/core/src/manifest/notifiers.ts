import { z } from "zod";
import { text, texts, word } from "./fields.ts";

const OCCASIONS = [
  "approval",
  "recycled",
  "teardown_failed",
  "host_unreachable",
  "attempt_failed",
  "timed_out",
  "given_up",
  "missed",
  "recovered",
  "success",
  "critical",
] as const;
/** What a notifier can be told about. */
export type Occasion = (typeof OCCASIONS)[number];

/** dotagent's, which are accepted so that its manifests apply. */
const FOREIGN_OCCASIONS = ["preflight", "daily_summary", "stale"] as const;
const FOREIGN_DRIVERS = ["desktop", "imessage", "pushover", "plugin"] as const;

export const url = word.regex(
  /^(https?:\/\/\S+|\$\{\w+\}\S*)$/,
  "must be an http:// or https:// URL, or a variable that holds one",
);

const shared = {
  events: z
    .array(z.enum([...OCCASIONS, ...FOREIGN_OCCASIONS]))
    .optional()
    .describe("What to be told about. Default: all but success."),
  rate_limit_minutes: z
    .number()
    .min(0)
    .optional()
    .describe("How long to keep quiet about a repeat of the same event on the same instance. Default: 5."),
};

const notifierSchema = z.discriminatedUnion("driver", [
  z.strictObject({
    driver: z.literal("slack"),
    webhook_url: url,
    channel: word.optional(),
    username: word.optional(),
    icon_emoji: word.optional(),
    ...shared,
  }),
  z.strictObject({
    driver: z.literal("ntfy"),
    topic: word,
    base_url: url.optional(),
    token: word.optional(),
    priority: z.int().min(1).max(5).optional(),
    title: text.optional(),
    tags: texts.optional(),
    ...shared,
  }),
  z.strictObject({
    driver: z.literal("telegram"),
    bot_token: word,
    chat_id: z.union([word, z.int()], "must be a chat's id or @name"),
    api_root: url.optional(),
    parse_mode: text.optional().describe("Ignored: notifications are plain text."),
    disable_notification: z.boolean().optional(),
    ...shared,
  }),
  z.strictObject({
    driver: z.literal("webhook"),
    url,
    headers: z.record(z.string().regex(/^[\w-]+$/, "must be a header's name"), text).optional(),
    ...shared,
  }),
  z.looseObject({ driver: z.enum(FOREIGN_DRIVERS) }),
]);

export const notifiersSchema = z.array(notifierSchema).max(32).optional();

type Declared = z.infer<typeof notifierSchema>;
export type Notifier = Exclude<Declared, { driver: (typeof FOREIGN_DRIVERS)[number] }>;

export function isSupported(notifier: Declared): notifier is Notifier {
  return !FOREIGN_DRIVERS.some((driver) => driver === notifier.driver);
}

export function occasionsOf({ events }: Notifier): Occasion[] {
  return OCCASIONS.filter((occasion) => (events?.length ? events.includes(occasion) : occasion !== "success"));
}

/** What in these notifiers will never happen, each with its place. */
export function notifierWarnings(notifiers: Declared[] = []): { path: PropertyKey[]; message: string }[] {
  return notifiers.flatMap((notifier, index) => {
    if (!isSupported(notifier)) {
      const message = `The notifier driver "${notifier.driver}" is ignored. Torpor has slack, ntfy, telegram and webhook.`;
      return [{ path: ["notifiers", index, "driver"], message }];
    }
    return FOREIGN_OCCASIONS.filter((event) => notifier.events?.includes(event)).map((event) => ({
      path: ["notifiers", index, "events"],
      message: `The event "${event}" is ignored, because Torpor never sends it.`,
    }));
  });
}
