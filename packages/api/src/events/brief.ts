/** Events and statuses are listed by the hundred, and an agent's words can be as long as it likes. */
export function brief(text: string, length = 2000): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
