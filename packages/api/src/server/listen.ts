import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo, ListenOptions, Socket } from "node:net";
import { isLoopback } from "@torpor/core/access/loopback";
import { quote } from "@torpor/core/address/quote";
import { seconds } from "@torpor/core/time";
import { checkOrigin, type Names } from "../auth/origin.ts";
import { badRequest } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { type Gate, handleRequests, type Site } from "./requests.ts";
import { serveSockets } from "./sockets.ts";

export interface NetworkOptions {
  /** 0 picks one. */
  port: number;
  /** Loopback by default. */
  listen?: string;
  /** The paths of a certificate chain and its key, in PEM. */
  tls?: { cert: string; key: string };
  /** Where others reach the server, if that is a proxy or a name. */
  publicUrl?: string;
  /** Allows plain HTTP beyond loopback. */
  allowInsecure?: boolean;
}

export interface Network extends Names {
  port: number;
  tls: { cert: Buffer; key: Buffer } | null;
}

/** How long requests in flight get to finish when the server stops. */
const GRACE_MS = seconds(1);
/** The longest path that a Unix socket can have on every system. */
const MAX_SOCKET_PATH = 103;

/** Checks the options before anything is opened. */
export function planNetwork({ port, listen = "127.0.0.1", tls, publicUrl, allowInsecure }: NetworkOptions): Network {
  if (!isLoopback(listen) && !tls && !allowInsecure) {
    throw badRequest(
      `On ${listen}, tokens would cross the network in clear text. Give --tls-cert and --tls-key, ` +
        "or put a proxy or an SSH tunnel in front of loopback, or on a private network pass --allow-insecure.",
    );
  }
  const url = publicUrl === undefined ? null : URL.parse(publicUrl);
  if (publicUrl !== undefined && !(url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`)) {
    throw badRequest(
      `The public URL must be like https://torpor.example.com, with no path, and is ${quote(publicUrl)}.`,
    );
  }
  if (url?.protocol === "http:" && !isLoopback(url.hostname) && !allowInsecure) {
    throw badRequest(`${url.origin} would carry tokens in clear text. Use https://, or pass --allow-insecure.`);
  }
  try {
    const pem = tls ? { cert: readFileSync(tls.cert), key: readFileSync(tls.key) } : null;
    return { port, listen, publicUrl: url, tls: pem, certificate: pem && new X509Certificate(pem.cert) };
  } catch (error) {
    throw badRequest(`Can't use the certificate ${tls?.cert} with the key ${tls?.key}: ${(error as Error).message}`);
  }
}

/** A server's listeners: its port, the Unix socket, and loopback if the port won't do for this machine's own use. */
export class Listeners {
  readonly #servers: Server[] = [];
  readonly #site: Site;
  #shown = "";
  #isPublic = false;
  readonly #sockets: ReturnType<typeof serveSockets>;

  constructor(plane: Plane, dashboardDir: string | undefined, stop: () => void) {
    this.#site = { plane, dashboardDir, serverAt: (url) => ({ url: this.#urlFor(url), stop }) };
    this.#sockets = serveSockets(this.#site);
  }

  /** Gives the URL for this machine, and the one for others. */
  async openPort(network: Network): Promise<{ local: string; shown: string }> {
    const { listen, tls, publicUrl } = network;
    const server = tls ? (await import("node:https")).createServer(tls) : createServer();
    await this.#open(server, { host: listen, port: network.port }, (request) => checkOrigin(request, network)).catch(
      (error: NodeJS.ErrnoException) => {
        const why = error.code === "EADDRINUSE" ? "it is in use. Choose another with --port" : error.message;
        throw new Error(`Can't listen on port ${network.port} of ${listen}: ${why}.`);
      },
    );
    const { address, port } = server.address() as AddressInfo;
    const host = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : address.includes(":") ? `[${address}]` : address;
    const own = `${tls ? "https" : "http"}://${host}:${port}`;
    const local = !tls && isLoopback(host) ? own : await this.#openLoopback(port);
    this.#shown = publicUrl?.origin ?? (tls && isLoopback(host) ? local : own);
    this.#isPublic = !isLoopback(new URL(this.#shown).hostname) || publicUrl !== null;
    return { local, shown: this.#shown };
  }

  /** The caller holds the home's lock, so a socket that is already there is a dead server's. */
  async openUnixSocket(path: string): Promise<void> {
    if (Buffer.byteLength(path) > MAX_SOCKET_PATH) {
      return this.#site.plane.log.warn({ path }, "there is no Unix socket, because its path would be too long");
    }
    rmSync(path, { force: true });
    // No browser can reach it, so Host and Origin mean nothing here.
    await this.#open(createServer(), { path }, (request) => new URL(`${this.#shown}${request.url}`));
    chmodSync(path, 0o600);
  }

  async close(): Promise<void> {
    this.#sockets.close();
    const timer = setTimeout(() => {
      for (const server of this.#servers) server.closeAllConnections();
    }, GRACE_MS);
    // A connection that was busy when its server closed would otherwise be kept alive.
    const sweeper = setInterval(() => {
      for (const server of this.#servers) server.closeIdleConnections();
    }, 10);
    await Promise.all(this.#servers.map((server) => new Promise((resolve) => server.close(resolve))));
    clearTimeout(timer);
    clearInterval(sweeper);
  }

  /** Links and join commands name the server as their reader reached it, through a tunnel too, unless it has a better name. */
  #urlFor({ hostname, origin }: URL): string {
    return this.#isPublic && isLoopback(hostname) ? this.#shown : origin;
  }

  /** The next port up if it is free, so that runs which outlive a restart still find the server. */
  async #openLoopback(port: number): Promise<string> {
    const names = { listen: "127.0.0.1", publicUrl: null, certificate: null };
    const open = (port: number): Promise<Server> =>
      this.#open(createServer(), { host: names.listen, port }, (request) => checkOrigin(request, names));
    const server = await open(port + 1).catch(() => open(0));
    return `http://${names.listen}:${(server.address() as AddressInfo).port}`;
  }

  async #open(server: Server, at: ListenOptions, gate: Gate): Promise<Server> {
    // An import takes as long as it takes. Headers still have their own deadline.
    server.requestTimeout = 0;
    server.keepAliveTimeout = seconds(75);
    server.on("request", handleRequests(this.#site, gate));
    server.on("upgrade", (request, wire, head) => void this.#sockets.upgrade(gate, request, wire as Socket, head));
    await once(server.listen({ ...at, backlog: 4096 }), "listening");
    server.on("error", (err) => this.#site.plane.log.error({ err }, "a connection could not be accepted"));
    this.#servers.push(server);
    return server;
  }
}
