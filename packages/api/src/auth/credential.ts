import type { IncomingMessage } from "node:http";
import { keyCookieName, sessionCookieName } from "@torpor/core/access/cookies";
import { unauthorized } from "../errors.ts";
import type { Credential } from "./identify.ts";
import { SESSION_MS } from "./sign-in.ts";

/** Of a session's secret, this much is the key, which the dashboard keeps. The rest is the cookie. */
const KEY_LENGTH = 21;

/** A bearer token, or else a browser's session. */
export function credentialOf(request: IncomingMessage, url: URL): Credential {
  const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  // The two programs have the same rights, so it does no harm that each says which it is.
  const program = request.headers["user-agent"] === "torpor-mcp" ? "mcp" : "cli";
  if (bearer) return { secret: bearer, source: url.pathname.startsWith("/trpc") ? program : "http" };
  const session = sessionOf(request, url);
  if (session) return { secret: session, source: "dashboard" };
  throw unauthorized("This needs a token, as the header Authorization: Bearer TOKEN.");
}

/** The cookie alone proves nothing: browsers send it to every port of the host. */
export function sessionOf({ headers }: IncomingMessage, url: URL): string | null {
  const cookie = new URLSearchParams(headers.cookie?.replaceAll("; ", "&")).get(sessionCookieName(url.host));
  const key = url.searchParams.get("key");
  return cookie?.startsWith("session_") && key ? cookie + key : null;
}

/** The `Set-Cookie` values that start a session, or with `null` end it. The page takes the key and deletes its cookie. */
export function sessionCookies(url: URL, secret: string | null): string[] {
  const common = `Path=/; SameSite=Strict${url.protocol === "https:" ? "; Secure" : ""}`;
  if (!secret) return [`${sessionCookieName(url.host)}=; Max-Age=0; HttpOnly; ${common}`];
  return [
    `${sessionCookieName(url.host)}=${secret.slice(0, -KEY_LENGTH)}; Max-Age=${SESSION_MS / 1000}; HttpOnly; ${common}`,
    `${keyCookieName(url.host)}=${secret.slice(-KEY_LENGTH)}; Max-Age=60; ${common}`,
  ];
}
