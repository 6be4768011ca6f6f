import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Approval, Event, Instance, Message } from "@torpor/core/views";
import type { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";
import type { MockModel } from "./mock-model.ts";
import { type Harness, prepareHarness, type Setting } from "./pinned.ts";

export interface SeatOptions {
  lifecycle?: object;
  run?: object;
  env?: Record<string, string>;
  /** Whole tables, which replace those above. */
  tables?: Record<string, object>;
  mcp?: boolean;
}

/** An on-demand agent on a real harness, with a home of its own. */
export class Seat {
  readonly home: string;
  readonly harness: Harness;

  private constructor(
    private readonly rig: Rig,
    model: MockModel,
    driver: Setting,
    readonly name: string,
    mcp: boolean,
  ) {
    this.home = rig.folder(`seat-${name}`);
    const mcpPidFile = mcp ? join(this.home, "mcp.pids") : undefined;
    this.harness = prepareHarness(driver, { home: this.home, modelUrl: model.url, mcpPidFile });
  }

  static async open(rig: Rig, model: MockModel, driver: Setting, name: string, options: SeatOptions = {}) {
    const seat = new Seat(rig, model, driver, name, options.mcp ?? false);
    await seat.apply(options);
    return seat;
  }

  async apply({ lifecycle, run, env, tables }: SeatOptions): Promise<void> {
    const { driver, command, args, cwd } = this.harness;
    const manifest = {
      run: { driver, command, args, working_dir: cwd, ...run },
      env: { inherit: false, extra: { ...this.harness.env, ...env } },
      lifecycle: { residency: "on-demand", startup_timeout_seconds: 120, ...lifecycle },
      ...tables,
    };
    await this.rig.apply(this.name, { manifest });
  }

  /** A file in its working folder. */
  path(name: string): string {
    return join(this.harness.cwd, name);
  }

  send(text: string): Promise<Message> {
    return this.rig.send(this.name, text);
  }

  post(text: string): Promise<Message> {
    return this.rig.post(this.name, text);
  }

  ended({ id }: Message): Promise<Message> {
    return this.rig.api.messages.wait.query({ id });
  }

  /** Sends a prompt that needs an approval, and gives it. */
  async sendAndAllow(text: string): Promise<Message> {
    const message = await this.post(text);
    await this.decide("allow");
    return this.ended(message);
  }

  approval(): Promise<Approval> {
    return until(
      `${this.name} to ask`,
      async () => (await this.rig.api.approvals.list.query({ address: this.name }))[0],
    );
  }

  async decide(decision: "allow" | "deny" | "answer", text?: string): Promise<void> {
    await this.rig.api.approvals.decide.mutate({ id: (await this.approval()).id, decision, text });
  }

  show(): Promise<Instance> {
    return this.rig.show(this.name);
  }

  until(wanted: Instance["state"] | ((instance: Instance) => unknown)): Promise<Instance> {
    return this.rig.until(this.name, wanted);
  }

  blockedBy(kind: string): Promise<Instance> {
    return this.until(({ blockers }) => blockers.some((blocker) => blocker.kind === kind));
  }

  suspend(force = false): Promise<Instance> {
    return this.rig.api.instances.suspend.mutate({ address: this.name, force });
  }

  /** Oldest first. */
  async events(type?: string): Promise<Event[]> {
    const all = await this.rig.api.events.list.query({ address: this.name, limit: 500 });
    return all.filter((event) => type === undefined || event.type === type).sort((a, b) => a.id - b.id);
  }

  transcripts(): string[] {
    const { transcripts } = this.harness;
    const names = readdirSync(transcripts, { recursive: true, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(transcripts, name));
  }

  /** The latest of its MCP servers. */
  mcpPid(): number {
    return Number(readFileSync(join(this.home, "mcp.pids"), "utf8").trim().split("\n").at(-1));
  }
}

/** A shell command that runs until the file exists. The `touch` makes every harness ask first. */
export function waitingFor(file: string): string {
  return `touch started; while [ ! -e ${file} ]; do sleep 0.05; done`;
}
