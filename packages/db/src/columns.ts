import { bigint, customType, timestamp } from "drizzle-orm/pg-core";

/** Postgres refuses NUL and lone surrogates, in `text` and `jsonb` alike. This replaces them with U+FFFD. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

/** JSON text that `jsonb` accepts, whatever the strings in `value` hold. */
export function storableJson(value: unknown): string {
  // JSON.stringify escapes exactly these characters. Matching `\\` too keeps an escaped backslash from starting one.
  return JSON.stringify(value).replace(/\\(?:\\|u0000|ud[89a-f][0-9a-f]{2})/g, (found) =>
    found === "\\\\" ? found : "\uFFFD",
  );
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
