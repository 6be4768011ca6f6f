import { bigint, customType, timestamp } from "drizzle-orm/pg-core";

/** Postgres refuses NUL and lone surrogates, in `text` and `jsonb` alike. This replaces them with U+FFFD. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

/** JSON text that `jsonb` accepts, whatever the strings in `value` hold. */
export function storableJson(value: unknown): string {
  const json = JSON.stringify(value);
  // JSON.stringify escapes exactly these characters. Replacing escapes in its text would abort V8 at 64 million of them.
  return /\\u(?:0000|d[89a-f])/.test(json) ? JSON.stringify(value, storableMember) : json;
}

function storableMember(_name: string, value: unknown): unknown {
  if (typeof value === "string") return storable(value);
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [storable(name), member]));
}

/** Text for people to read, which SQL can search. */
export const prose = customType<{ data: string }>({ dataType: () => "text", toDriver: storable });

/** An object or array that SQL can look into. Its strings are made storable. */
export const document = customType<{ data: unknown }>({ dataType: () => "jsonb", toDriver: storableJson });

/** Any value, strings included, kept exactly as JSON text. */
export const verbatim = customType<{ data: unknown; driverData: string }>({
  dataType: () => "text",
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (text) => JSON.parse(text),
});

export const moment = (name: string) => timestamp(name, { withTimezone: true, precision: 3 });

export const whole = (name: string) => bigint(name, { mode: "number" });
