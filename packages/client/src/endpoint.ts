import { isLoopback } from "@torpor/core/access/loopback";
import { TRPCClientError } from "@trpc/client";
import type { ClientError } from "./router.ts";

/** A control plane, and the token to show it. */
export interface Endpoint {
  url: string;
  token: string;
  /** Allows plain HTTP beyond this machine, where the network itself is private. */
  allowInsecure?: boolean;
  /** The source of the messages that it sends. */
  source?: "cli" | "mcp";
}

export function headersOf({ token, source = "cli" }: Endpoint): Record<string, string> {
  return { authorization: `Bearer ${token}`, "user-agent": `torpor-${source}` };
}

/** The URL of a path on the server. It throws rather than let a token cross a network in clear. */
export function urlOf({ url, allowInsecure }: Endpoint, path: string): URL {
  const base = URL.canParse(url) ? new URL(url) : null;
  if (base?.protocol !== "http:" && base?.protocol !== "https:") {
    throw new Error(`The server's URL must start with http:// or https://, and ${JSON.stringify(url)} doesn't.`);
  }
  if (base.protocol === "http:" && !isLoopback(base.hostname) && !allowInsecure) {
    throw new Error(
      `${base.origin} would get the token in clear text. Use https:// or an SSH tunnel, ` +
        "or on a private network set TORPOR_ALLOW_INSECURE=1.",
    );
  }
  return new URL(path, base);
}

export function unreachable({ url }: Endpoint, cause: Error & { code?: string }): ClientError {
  const why = `${cause.message || cause.code}`.replace(/\.?$/, ".");
  return new TRPCClientError(`No answer from the server at ${url}: ${why}`, { cause });
}
