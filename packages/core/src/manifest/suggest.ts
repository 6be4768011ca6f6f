import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import type { KeyPath } from "./places.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The keys of each table that a schema knows, by the table's dotted name. */
export type Tables = Map<string, string[]>;

export function tablesOf(schema: z.ZodType): Tables {
  const tables: Tables = new Map();
  function collect(node: unknown, table: string): void {
    if (typeof node !== "object" || node === null) return;
    const { properties = {}, items, oneOf = [], anyOf = [] } = node as JsonSchema;
    for (const inner of [items, ...oneOf, ...anyOf]) collect(inner, table);
    for (const [key, inner] of Object.entries(properties)) {
      tables.set(table, [...(tables.get(table) ?? []), key]);
      collect(inner, table ? `${table}.${key}` : key);
    }
  }
  collect(z.toJSONSchema(schema, { io: "input" }), "");
  return tables;
}

/** What the author of an unknown key most likely meant, as a sentence. */
export function suggestKey(tables: Tables, parent: KeyPath, key: string): string {
  const table = parent.filter((part) => typeof part === "string").join(".");
  const siblings = tables.get(table) ?? [];
  if (siblings.includes(key)) return "It belongs to another type or driver.";
  const guess = nearest(key, siblings);
  const home = [...tables].find(([, keys]) => keys.includes(key))?.[0];
  if (home === undefined || distance(key, guess) < 2) return `Did you mean ${guess}?`;
  return home === "" ? `It is a table of its own: [${key}].` : `It belongs in [${home}].`;
}

/** An abbreviation such as `idle_timeout` is many edits from what it means, so a prefix wins. */
export function nearest(word: string, choices: string[]): string {
  const typed = word.slice(0, 80).toLowerCase();
  const longer = choices.filter((choice) => typed.length > 2 && choice.startsWith(typed));
  return closest(typed, longer.length > 0 ? longer : choices);
}
