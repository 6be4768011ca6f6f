import type { X509Certificate } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { isLoopback } from "@torpor/core/access/loopback";
import { quote } from "@torpor/core/address/quote";
import { badRequest, forbidden } from "../errors.ts";

/** The names by which one listener may be reached, beside loopback's. */
export interface Names {
  /** The address that it is bound to. */
  listen: string;
  publicUrl: URL | null;
  certificate: X509Certificate | null;
}

/**
 * Gives the request's URL, unless it was meant for another site (DNS rebinding) or sent by another site's page.
 * Any port will do in `Host`, since a tunnel changes it, but `Origin` must be that very host and port.
 */
export function checkOrigin({ headers, url: path = "" }: IncomingMessage, names: Names): URL {
  const { host = "", origin } = headers;
  const scheme = host === names.publicUrl?.host ? names.publicUrl.protocol : names.certificate ? "https:" : "http:";
  const url = /^[\w.:[\]-]+$/.test(host) && path.startsWith("/") ? URL.parse(`${scheme}//${host}${path}`) : null;
  if (!url) throw badRequest("The request needs a Host header and an absolute path.");
  if (!isOurs(url.hostname, names)) {
    throw forbidden(`This server doesn't answer to ${quote(host)}. If that is its name, start it with --public-url.`);
  }
  if (origin !== undefined && origin !== url.origin) {
    throw forbidden(`A page at ${quote(origin)} may not use this server. A proxy must pass the Host header on.`);
  }
  return url;
}

function isOurs(name: string, { listen, publicUrl, certificate }: Names): boolean {
  if (isLoopback(name) || name === publicUrl?.hostname || certificate?.checkHost(name)) return true;
  // Rebinding needs a name, so any address is safe. Behind NAT it need not be one of this machine's.
  return (
    !isLoopback(listen) && (isIP(name.replace(/^\[|\]$/g, "")) > 0 || [listen, hostname().toLowerCase()].includes(name))
  );
}
