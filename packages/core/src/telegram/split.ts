/** The Bot API refuses a longer text. It counts UTF-16 units, as JavaScript does. */
export const MAX_TEXT: number = 4096;
const MAX_PARTS = 50;

/** Cuts text into messages, at a line end or a space where one is near. Past 50, `overflow` is the last. */
export function splitText(text: string, overflow: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    if (parts.length === MAX_PARTS) return [...parts, overflow];
    const window = text.slice(start, start + MAX_TEXT);
    const part = start + MAX_TEXT < text.length ? window.slice(0, cutIn(window)) : window;
    start += part.length;
    // Telegram refuses a blank text, and one that isn't valid Unicode.
    if (part.trim() !== "") parts.push(part.replace(/[\0\p{Surrogate}]/gu, "\uFFFD"));
  }
  return parts;
}

function cutIn(window: string): number {
  const boundary = ["\n", " "].map((mark) => window.lastIndexOf(mark) + 1).find((at) => at > MAX_TEXT / 2);
  return boundary ?? window.replace(/[\ud800-\udbff]$/, "").length;
}
