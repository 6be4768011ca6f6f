import { digest } from "../digest.ts";

/** The key of an unkeyed agent's instance, and of messages that lack the key field. */
export const DEFAULT_KEY: string = "default";

const PLAIN = /^[A-Za-z0-9_-]{1,64}$/;
const DIGEST = /^k-[0-9a-f]{32}$/;

/** The instance key for a value of the key field. Two different values never get the same one. */
export function keyOf(value: unknown): string {
  const text = typeof value === "number" ? String(value) : value;
  if (typeof text === "string" && PLAIN.test(text) && !isReservedKey(text)) return text;
  // JSON keeps `true` apart from "true", and escapes lone surrogates, which UTF-8 would merge.
  return `k-${digest(JSON.stringify(text, inKeyOrder) ?? "").slice(0, 32)}`;
}

/** Whether only Torpor makes this key, so that it stands for no value of its own. */
export function isReservedKey(key: string): boolean {
  return key === DEFAULT_KEY || DIGEST.test(key);
}

function inKeyOrder(_name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
