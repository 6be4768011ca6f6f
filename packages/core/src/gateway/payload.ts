import { MAX_PAYLOAD_DEPTH } from "../limits.ts";

/**
 * Takes the white space out of valid JSON text and leaves every token as it was written, so big integers and
 * the order of keys survive. Returns `null` if it is nested too deeply.
 */
export function compactJson(json: string): string | null {
  let compact = "";
  let keptFrom = 0;
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === "\\") at++;
    } else if (character === "{" || character === "[") {
      if (++depth > MAX_PAYLOAD_DEPTH) return null;
    } else if (character === "}" || character === "]") {
      depth--;
    } else if (character === " " || character === "\n" || character === "\r" || character === "\t") {
      compact += json.slice(keptFrom, at);
      keptFrom = at + 1;
    }
  }
  // UTF-8 has no way to write half of a surrogate pair, but JSON has.
  return (compact + json.slice(keptFrom)).replace(/\p{Surrogate}/gu, (half) => JSON.stringify(half).slice(1, -1));
}

/** Adds a field at the end of a compact JSON object. */
export function withField(json: string, name: string, value: unknown): string {
  return `${json.slice(0, -1)}${json === "{}" ? "" : ","}${JSON.stringify(name)}:${JSON.stringify(value)}}`;
}
