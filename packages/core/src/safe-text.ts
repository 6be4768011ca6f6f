/** Text from users and agents must not move the cursor, retitle the window or reorder what a person reads. */

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to disarm
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

const spellOut = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Keeps line ends and tabs, and spells out every other control character as JSON would. */
export function safeText(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, spellOut);
}

/** The same on one line, cut to `most` characters. */
export function safeLine(text: string, most: number = Number.POSITIVE_INFINITY): string {
  // Cut first, because an answer may be 64 MiB long.
  const line = safeText(text.slice(0, most * 2 + 2)).replace(/[\n\t]+/g, " ");
  if (line.length <= most && text.length <= most * 2 + 2) return line;
  return `${[...line].slice(0, most - 1).join("")}…`;
}
