import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type RunningServer, startServer } from "@torpor/api/server/start";
import { lockHome } from "@torpor/host/home/lock";
import { allowsInsecure } from "../connect.ts";
import type { JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";
import { print, printJson } from "../output/print.ts";
import { stopSignal } from "./stop-signals.ts";
import { markSuperseded, refuseIfSuperseded } from "./superseded.ts";

export interface ServeOptions extends JsonOption {
  port: number;
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
  allowInsecure?: boolean;
  logLevel?: string;
  heartbeat?: number;
  /** Serves the API, but runs no schedule, bot or rollout. */
  dormant?: boolean;
}

export async function server(options: ServeOptions): Promise<void> {
  const signalled = stopSignal();
  const running = await serve(options);
  if (options.json) printJson({ url: running.url }, 0);
  else print(`Torpor is serving at ${running.url}\nSign in with: torpor open`);
  await Promise.race([signalled, running.stopped]);
  await running.close();
  process.exit();
}

/** Starts this home's control plane. The home stays locked until the process ends. */
export async function serve({ tlsCert: cert, tlsKey: key, ...options }: ServeOptions): Promise<RunningServer> {
  if (!cert !== !key) throw new Failure(EXIT.badInput, "--tls-cert and --tls-key go together.");
  const home = torporHome();
  await lockHome(home, "server");
  const databaseUrl = process.env.TORPOR_DATABASE_URL || undefined;
  if (!databaseUrl) refuseIfSuperseded(home);
  const running = await startServer({
    ...options,
    home,
    heartbeatMs: options.heartbeat,
    tls: cert && key ? { cert, key } : undefined,
    allowInsecure: options.allowInsecure || allowsInsecure(),
    databaseUrl,
    // Every chunk of the bundle lies in dist/, beside the exported dashboard.
    dashboardDir: join(fileURLToPath(import.meta.url), "../web"),
  });
  if (databaseUrl && !options.dormant) markSuperseded(home);
  return running;
}
