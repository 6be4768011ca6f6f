import { setTimeout } from "node:timers/promises";
import type { Endpoint } from "@torpor/client/endpoint";
import type { ClientError } from "@torpor/client/router";
import { openSocket } from "@torpor/client/socket";
import { type Hello, LINK_VERSION, type Signal } from "@torpor/core/link/frames";
import { backoff, seconds } from "@torpor/core/time";
import type { Engine } from "@torpor/host/engine/engine";
import { type Connection, converse } from "./connection.ts";
import type { Log } from "./log.ts";
import type { Uplink } from "./uplink.ts";

const FIRST_RETRY_MS = 100;
const SLOWEST_RETRY_MS = seconds(4);
/** A link that lasted this long was healthy, and its loss starts the backoff over. */
const STEADY_MS = seconds(2);
const GONE = 410;

export interface LinkOptions {
  endpoint: Endpoint;
  version: string;
  labels: Record<string, string>;
  log: Log;
}

/** Why a link is not tried again. */
export type LinkEnd = { type: "closed" } | { type: "removed" } | { type: "refused"; error: Error };

/** Keeps a host connected to its control plane. The host works on meanwhile. */
export class Link {
  readonly #closing = new AbortController();
  #connection: Connection | null = null;
  #removed = false;
  #complaint: string | null = null;

  constructor(
    private readonly engine: Engine,
    private readonly uplink: Uplink,
    private readonly options: LinkOptions,
  ) {}

  signal(signal: Signal): void {
    this.#connection?.signal(signal);
  }

  close(): void {
    this.#closing.abort();
  }

  async keep(): Promise<LinkEnd> {
    const { signal } = this.#closing;
    for (let failures = 1; !signal.aborted; failures++) {
      const began = performance.now();
      const error = (await this.#connect().catch((failure) => failure)) as ClientError;
      const status = error.data?.httpStatus ?? 500;
      if (this.#removed || status === GONE) return { type: "removed" };
      if (signal.aborted) break;
      // A host with work to look after stays up through a refusal, which an upgrade or a restore may end.
      const refused = [400, 401, 403].includes(status);
      if (refused && this.engine.isEmpty()) return { type: "refused", error };
      this.#complain(`${refused ? "The control plane refuses this host" : "Not connected"}: ${error.message}`);

      if (performance.now() - began > STEADY_MS) failures = 1;
      const wait = backoff(failures, FIRST_RETRY_MS, SLOWEST_RETRY_MS);
      await setTimeout(wait * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
    }
    return { type: "closed" };
  }

  /** Resolves with the reason once the connection has ended. */
  async #connect(): Promise<unknown> {
    const { endpoint, log } = this.options;
    const socket = await openSocket(endpoint, this.#closing.signal);
    const connection = converse(socket, this.#hello(), this.engine, this.uplink, {
      established: () => {
        this.#connection = connection;
        this.#complaint = null;
        log("info", `Connected to ${endpoint.url}.`);
        this.engine.host.sampler.sample();
      },
      removed: () => {
        this.#removed = true;
        connection.close();
      },
    });
    const why = await connection.ended;
    this.#connection = null;
    return why;
  }

  #hello(): Hello {
    const { engine } = this;
    return {
      linkVersion: LINK_VERSION,
      version: this.options.version,
      homeId: engine.homeId,
      databaseId: engine.databaseId,
      acked: this.uplink.acked,
      applied: engine.fleet.applied(),
      containment: engine.host.processes.kind,
      memoryKind: engine.host.processes.memoryKind,
      platform: `${process.platform}-${process.arch}`,
      labels: this.options.labels,
      memory: engine.host.sampler.memory,
    };
  }

  #complain(text: string): void {
    if (text !== this.#complaint)
      this.options.log("warn", `${text.replace(/\.?$/, ".")} Agents go on, and agentd keeps trying.`);
    this.#complaint = text;
  }
}
