import { parse, TomlError } from "smol-toml";
import { quote } from "../address/quote.ts";
import { KiB, MAX_MANIFEST_BYTES } from "../limits.ts";
import { ManifestError } from "./error.ts";
import { findPlaces, type KeyPath, lineOf, type Place } from "./places.ts";

export interface Document {
  data: Record<string, unknown>;
  lineOf(path: KeyPath): number | null;
}

/** The source as Unix would have saved it, so that long strings read the same from every editor. */
export function plainText(source: string): string {
  return source.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** Reads TOML, and can say where each key was written. */
export function readDocument(file: string, source: string): Document {
  if (new TextEncoder().encode(source).length > MAX_MANIFEST_BYTES) {
    throw refusal(file, null, `The file is larger than the limit of ${MAX_MANIFEST_BYTES / KiB} KiB.`);
  }
  const text = plainText(source);
  const data = parseValues(file, text);
  let found: Place[] | undefined;
  const places = (): Place[] => {
    found ??= findPlaces(text) ?? [];
    return found;
  };
  // zod would drop it without a word.
  const reserved = text.includes("__proto__") && places().find(({ path }) => path.includes("__proto__"));
  if (reserved) throw refusal(file, reserved.line, "__proto__ can't be a key. Rename it.");
  return { data, lineOf: (path) => lineOf(places(), path) };
}

function parseValues(file: string, text: string): Record<string, unknown> {
  try {
    // As a bigint, a huge number gets the schema's complaint, which names its key.
    return parse(text, { integersAsBigInt: "asNeeded", maxDepth: 32 });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, secrets and all.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const odd = text.split("\n")[error.line - 1]?.match(/[\r\u00a0\u2018-\u201d\p{Cf}]/u)?.[0];
    const hint = odd ? ` The line holds ${quote(odd)} (U+${odd.codePointAt(0)?.toString(16).padStart(4, "0")}).` : "";
    throw refusal(file, error.line, `This is not valid TOML at column ${error.column}: ${cause}.${hint}`);
  }
}

function refusal(file: string, line: number | null, message: string): ManifestError {
  return new ManifestError(file, [{ line, message }]);
}
