import { keyCookieName } from "@torpor/core/access/cookies";

interface Page {
  document: { cookie: string };
  location: { host: string };
  localStorage: { getItem(name: string): string | null; setItem(name: string, value: string): void };
}

/**
 * A path on the server, as the dashboard must ask for it. Browsers send a cookie to every port of a host, so any
 * dev server on localhost sees the session's. It is therefore only half of the secret: the other half is handed
 * over once, at sign-in, and kept in storage that belongs to this origin alone.
 */
export function withSessionKey(path: string, { document, location, localStorage }: Page): string {
  const name = keyCookieName(location.host);
  const handed = new URLSearchParams(document.cookie.replaceAll("; ", "&")).get(name);
  if (handed) {
    localStorage.setItem(name, handed);
    document.cookie = `${name}=; Path=/; Max-Age=0`;
  }
  return `${path}?${new URLSearchParams({ key: localStorage.getItem(name) ?? "" })}`;
}
