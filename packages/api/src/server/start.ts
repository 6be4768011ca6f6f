import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "pino";
import { requireAccess } from "../auth/access.ts";
import { identify } from "../auth/identify.ts";
import { hashSecret } from "../auth/secret.ts";
import { createSignInLink } from "../auth/sign-in.ts";
import { tokensEnded } from "../bus/topics.ts";
import { startHistory } from "../history/start.ts";
import { startLink } from "../link/start.ts";
import { startMetrics } from "../metrics/start.ts";
import type { Plane } from "../plane.ts";
import { startProofs } from "../proofs/start.ts";
import { startRollouts } from "../rollouts/start.ts";
import { startSources } from "../sources/start.ts";
import { ensureAdminToken, ensureLocalHost, replaceAdminToken } from "./home-tokens.ts";
import { Listeners, type NetworkOptions, planNetwork } from "./listen.ts";
import { createLog } from "./log.ts";
import { openPlane } from "./open-plane.ts";
import { writePrivateJson } from "./private-file.ts";

export interface ServerOptions extends NetworkOptions {
  /** The caller holds its lock. */
  home: string;
  databaseUrl?: string;
  /** The exported dashboard. */
  dashboardDir?: string;
  /** Starts no background work, so that a server which is up only for a backup fires no schedule. */
  dormant?: boolean;
  logLevel?: string;
  heartbeatMs?: number;
}

export interface RunningServer {
  plane: Plane;
  /** For this machine, as in connection.json. */
  url: string;
  token: string;
  signInLink(): Promise<string>;
  localHost(): Promise<{ name: string; token: string }>;
  close(): Promise<void>;
  /** Resolves once the server has stopped, by `close` or at an admin's request. */
  stopped: Promise<void>;
}

type Stop = () => Promise<void> | void;

const BACKGROUND: ((plane: Plane) => Promise<Stop>)[] = [
  startMetrics,
  startLink,
  startHistory,
  startSources,
  startRollouts,
  startProofs,
];

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { home, databaseUrl, dashboardDir, heartbeatMs } = options;
  const log = createLog(options.logLevel);
  const network = planNetwork(options);
  const connectionFile = join(home, "connection.json");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  rmSync(connectionFile, { force: true });

  const stops: Stop[] = [];
  let requestStop = (): void => {};
  const stopped = new Promise<void>((resolve) => {
    requestStop = resolve;
  }).then(() => unwind(stops, log));
  const close = (): Promise<void> => {
    requestStop();
    return stopped;
  };

  try {
    const { plane, close: closePlane } = await openPlane({ home, databaseUrl, log, heartbeatMs });
    stops.push(closePlane);
    let token = await ensureAdminToken(plane);
    for (const start of options.dormant ? [] : BACKGROUND) stops.push(await start(plane));

    const listeners = new Listeners(plane, dashboardDir, () => void setImmediate(requestStop));
    stops.push(() => listeners.close());
    const { local: url, shown } = await listeners.openPort(network);
    await listeners.openUnixSocket(join(home, "api.sock"));

    writePrivateJson(connectionFile, { url, token });
    stops.push(() => rmSync(connectionFile, { force: true }));
    // Revoking the home's token rotates it, rather than locking its owner out.
    stops.push(
      plane.bus.subscribe(tokensEnded, async (hashes) => {
        if (!hashes.includes(hashSecret(token))) return;
        token = await replaceAdminToken(plane);
        writePrivateJson(connectionFile, { url, token });
      }),
    );
    log.info({ url: shown, database: databaseUrl ? "postgres" : "embedded" }, "serving");

    async function signInLink(): Promise<string> {
      const { caller } = await identify(plane, { secret: token, source: "cli" });
      return (await createSignInLink(plane, requireAccess(caller, ["admin"]).tokenId, shown)).url;
    }
    return { plane, url, token, signInLink, localHost: () => ensureLocalHost(plane), close, stopped };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Last started, first stopped. One failure doesn't keep the database from being closed. */
async function unwind(stops: Stop[], log: Logger): Promise<void> {
  for (const stop of stops.reverse()) {
    try {
      await stop();
    } catch (err) {
      log.error({ err }, "a part of the server failed to stop");
    }
  }
}
