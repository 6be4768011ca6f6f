import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHttpClient } from "@torpor/client/http";
import type { Client } from "@torpor/client/router";
import type { Instance, Message } from "@torpor/core/views";
import { type AgentFiles, writeAgent } from "./agent-files.ts";
import { Daemon, Server } from "./daemon.ts";
import { createPostgres, seedEmbedded } from "./database.ts";
import { Launcher, type LaunchOptions, type Program, type Result } from "./launch.ts";
import { ScriptedAgent, type ScriptedOptions } from "./scripted.ts";
import { until } from "./until.ts";

export interface RigOptions extends Pick<LaunchOptions, "env" | "user" | "bin"> {
  /** `fresh` is the embedded database without the cached template. `postgres` needs TORPOR_TEST_DATABASE_URL. */
  database?: "embedded" | "fresh" | "postgres";
}

export interface DaemonOptions extends LaunchOptions {
  args?: string[];
}

/** A whole Torpor in a temporary folder, driven from outside as a user would. `stop` leaves nothing behind. */
export class Rig {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "torpor-")));
  readonly home = join(this.dir, "home");
  readonly daemons: Daemon[] = [];
  databaseUrl: string | undefined;
  private readonly launcher: Launcher;
  private dropDatabase: (() => Promise<void>) | undefined;

  private constructor(private readonly options: RigOptions) {
    this.launcher = new Launcher(this.dir, { ...options, home: this.home });
  }

  /** A home and a database with nothing running. Go on with `up`, or with `server` and `agentd`. */
  static async create(options: RigOptions = {}): Promise<Rig> {
    const rig = new Rig(options);
    mkdirSync(rig.home, { mode: 0o700 });
    if (options.database === "postgres") {
      ({ url: rig.databaseUrl, drop: rig.dropDatabase } = await createPostgres());
    } else if (options.database !== "fresh") await seedEmbedded(rig.home);
    rig.handOver(rig.dir);
    return rig;
  }

  /** A home with `torpor up` running in it, and its host connected. */
  static async start(options: RigOptions = {}): Promise<Rig> {
    const rig = await Rig.create(options);
    await rig.up().catch(async (error) => {
      await rig.stop();
      throw error;
    });
    return rig;
  }

  up(options: DaemonOptions = {}): Promise<Server> {
    return this.serve("up", options);
  }

  /** A second server on the same Postgres needs a home of its own: `rig.server({ home: rig.folder("b") })`. */
  server(options: DaemonOptions = {}): Promise<Server> {
    return this.serve("server", options);
  }

  /** Adds a host, starts its agentd in a home of its own, and waits until it has connected. */
  async agentd(name = "host", options: DaemonOptions & { url?: string; labels?: Record<string, string> } = {}) {
    const { token } = await this.api.hosts.add.mutate({ name, labels: options.labels });
    const home = options.home ?? this.folder(`home-${name}`, options.user);
    const args = ["agentd", "--server", options.url ?? this.url, ...(options.args ?? [])];
    const env = { TORPOR_HOST_TOKEN: token, ...options.env };
    const daemon = new Daemon(name, home, () => this.spawn(args, { ...options, home, env }));
    this.daemons.push(daemon);
    await daemon.start();
    await daemon.until("its link", async () =>
      (await this.api.hosts.list.query()).some((host) => host.name === name && host.reachable),
    );
    return daemon;
  }

  get connection(): { url: string; token: string } {
    return JSON.parse(readFileSync(join(this.home, "connection.json"), "utf8"));
  }

  get url(): string {
    return this.connection.url;
  }

  /** The typed API, as an admin. It is much quicker than the CLI. */
  get api(): Client {
    return createHttpClient(this.connection);
  }

  /** Plain HTTP with the admin's token, unless `headers` has another `authorization`. */
  http(path: string, init: RequestInit & { headers?: Record<string, string> } = {}): Promise<Response> {
    const { url, token } = this.connection;
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", ...init.headers };
    return fetch(new URL(path, url), { ...init, headers });
  }

  /** Starts `torpor` with these arguments, for a command that goes on running or needs options. */
  spawn(args: string[], options: LaunchOptions = {}): Program {
    return this.launcher.launch(args, options);
  }

  /** Runs `torpor` to its end, whatever its exit status. */
  cli(...args: string[]): Promise<Result> {
    return this.spawn(args).ended;
  }

  /** Runs `torpor ... --json`, which must succeed. */
  async json<T>(...args: string[]): Promise<T> {
    const { status, stdout, stderr } = await this.cli(...args, "--json");
    if (status !== 0) throw new Error(`torpor ${args.join(" ")} exited with ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** A new folder in the rig. */
  folder(name: string, user = this.options.user): string {
    const path = join(this.dir, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    this.handOver(path, user);
    return path;
  }

  /** Writes an agent's folder, and returns it. */
  write(name: string, files: AgentFiles): string {
    const folder = writeAgent(join(this.dir, "agents", name), name, files);
    this.handOver(folder);
    return folder;
  }

  /** Writes an agent's folder, applies it, and returns it. */
  async apply(name: string, files: AgentFiles): Promise<string> {
    const folder = this.write(name, files);
    const path = join(folder, "agent.toml");
    await this.api.agents.declare.mutate({ path, source: readFileSync(path, "utf8"), timezone: "UTC" });
    return folder;
  }

  /** Applies an on-demand agent that does what each message tells it to. */
  async scripted(name: string, options: ScriptedOptions = {}): Promise<ScriptedAgent> {
    return new ScriptedAgent(await this.apply(name, ScriptedAgent.files(options)));
  }

  /** Sends a message, and returns as soon as it is durable. A string becomes `payload.text`. */
  post(address: string, payload: unknown = {}): Promise<Message> {
    const body = typeof payload === "string" ? { text: payload } : payload;
    return this.api.messages.send.mutate({ address, payload: body });
  }

  /** Sends a message, and returns it once it has ended. */
  async send(address: string, payload: unknown = {}): Promise<Message> {
    return this.api.messages.wait.query({ id: (await this.post(address, payload)).id });
  }

  show(address: string): Promise<Instance> {
    return this.api.instances.get.query({ address });
  }

  /** Waits until the instance is in a state, or passes a check, and returns it. */
  async until(address: string, wanted: Instance["state"] | ((instance: Instance) => unknown)): Promise<Instance> {
    let last: Instance | undefined;
    return until(
      () => `${address} to be ${wanted}. It is ${JSON.stringify(last)}`,
      async () => {
        last = await this.show(address);
        return (typeof wanted === "string" ? last.state === wanted : wanted(last)) ? last : null;
      },
    );
  }

  /** The end of what every daemon has printed. */
  logs(): string {
    return this.daemons.map(({ name, log }) => `--- ${name}\n${log.slice(-8000)}`).join("\n");
  }

  async stop(): Promise<void> {
    await this.launcher.killEverything();
    await this.dropDatabase?.();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  private async serve(verb: "up" | "server", options: DaemonOptions): Promise<Server> {
    const env = { TORPOR_DATABASE_URL: this.databaseUrl, ...options.env };
    const server = new Server(verb, options.home ?? this.home, (port) =>
      this.spawn([verb, "--port", port, ...(options.args ?? [])], { ...options, env }),
    );
    this.daemons.push(server);
    await server.start();
    return server;
  }

  private handOver(path: string, user = this.options.user): void {
    if (!user) return;
    execFileSync("chmod", ["755", this.dir]);
    execFileSync("chown", ["-R", `${user}:`, path]);
  }
}
