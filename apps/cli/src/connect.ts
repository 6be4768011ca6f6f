import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Endpoint, urlOf } from "@torpor/client/endpoint";
import { createHttpClient } from "@torpor/client/http";
import type { Client } from "@torpor/client/router";
import type { WaitOptions } from "./declare.ts";
import { EXIT, Failure, NoServer, reportFailure } from "./failure.ts";
import { torporHome } from "./home.ts";
import { formatDuration } from "./output/format.ts";

/** The server keeps to `--timeout` itself, and says what it was waiting for. This is for one that hangs. */
const GRACE_MS = 2000;
export const LONGEST_TIMER_MS: number = 2 ** 31 - 1;

/** The API of the control plane that this shell is pointed at. */
export function connect({ timeout }: WaitOptions = {}): Client {
  giveUpAfter({ timeout }, GRACE_MS);
  return createHttpClient(findEndpoint());
}

/** Ends the command, whatever it is doing, once its `--timeout` has passed. */
export function giveUpAfter({ timeout }: WaitOptions, graceMs = 0): void {
  if (timeout === undefined || timeout + graceMs > LONGEST_TIMER_MS) return;
  setTimeout(() => {
    reportFailure(new Failure(EXIT.failed, `Timed out after ${formatDuration(timeout)}. It may still take effect.`));
    process.exit();
  }, timeout + graceMs).unref();
}

export function findEndpoint(): Endpoint {
  const { TORPOR_URL: url, TORPOR_TOKEN: token } = process.env;
  if (!token && isInsideRun()) {
    throw new Failure(EXIT.failed, "Inside an agent's run only the run's token is used, and TORPOR_TOKEN is not set.");
  }
  // The home's token is for the home's server, and must not be shown to another.
  if (url && !token) throw new Failure(EXIT.badInput, "TORPOR_URL is set, so TORPOR_TOKEN must be too.");
  const endpoint = url && token ? { url, token } : homeEndpoint();
  return checkEndpoint({ url: endpoint.url, token: token || endpoint.token, allowInsecure: allowsInsecure() });
}

/** Refuses as bad input what would otherwise look like a server that doesn't answer. */
export function checkEndpoint(endpoint: Endpoint): Endpoint {
  try {
    if (/[^!-~]/.test(endpoint.token))
      throw new Error("The token holds a space, a line break or another stray character. Copy it again.");
    urlOf(endpoint, "/");
    return endpoint;
  } catch (error) {
    throw new Failure(EXIT.badInput, (error as Error).message);
  }
}

export const isInsideRun = (): boolean => Boolean(process.env.TORPOR_ENCLOSURE);

export const allowsInsecure = (): boolean => process.env.TORPOR_ALLOW_INSECURE === "1";

/** The server of this home, whatever the environment points at. */
function homeEndpoint(): Endpoint {
  const path = join(torporHome(), "connection.json");
  try {
    const { url, token } = JSON.parse(readFileSync(path, "utf8"));
    if (typeof url !== "string" || typeof token !== "string") throw new Error("it has no url and token");
    return { url, token };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "ENOENT" ? `No server is running in ${torporHome()}` : `Can't read ${path} (${message})`;
    throw new NoServer(EXIT.failed, `${cause}. Start one with: torpor up\nOr set TORPOR_URL and TORPOR_TOKEN.`);
  }
}
