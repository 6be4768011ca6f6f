import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { DriverCommand, DriverReport } from "@torpor/core/lifecycle/driver";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Mail } from "@torpor/core/lifecycle/words";
import { parseManifest } from "@torpor/core/manifest/parse";
import type { DriverName } from "@torpor/core/manifest/spec";
import { onTestFinished } from "vitest";
import type { Driver, Place, Translation } from "../driver.ts";
import { loadDriver } from "../registry.ts";

/** A place in a temporary folder, which is also its home. */
export function temporaryPlace(): Place {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "torpor-driver-")));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return { address: "a", cwd: dir, ownWorktree: false, env: { HOME: dir }, runDir: dir, keepDir: join(dir, "keep") };
}

export function writeLines(path: string, ...entries: object[]): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  return path;
}

export function mail(seq: number, payload: unknown = { text: "Hello" }): Mail {
  return { id: `m${seq}`, seq, conversation: "c", trigger: null, payload: JSON.stringify(payload), schedule: null };
}

export interface Said {
  sent: Record<string, unknown>[];
  reports: DriverReport[];
  progress: string;
  logs: string[];
}

export interface Setting extends Partial<Pick<Launch, "session" | "parked">> {
  place?: Place;
  /** TOML that follows the `driver` key of `[run]`. */
  manifest?: string;
}

/** Plays a harness's side against a driver. The state goes through JSON at every step, as in a restart of agentd. */
export class Exchange {
  #state: unknown;
  opening: Said & { args: string[] } = { sent: [], reports: [], progress: "", logs: [], args: [] };

  private constructor(private readonly driver: Driver<unknown>) {}

  static async open(name: DriverName, setting: Setting = {}): Promise<Exchange> {
    const { place = temporaryPlace(), manifest = "", session = null, parked = { questions: [], mail: null } } = setting;
    const source = `[agent]\nname = "a"\n[run]\ncommand = "harness"\ndriver = "${name}"\n${manifest}`;
    const { spec } = parseManifest({ path: join(place.cwd, "agent.toml"), source, timezone: "UTC" });
    const exchange = new Exchange(await loadDriver(name));
    const launch = { spec, key: "default", mail: null, session, workspace: null, parked };
    const opening = await exchange.driver.launch(place, launch);
    exchange.opening = { ...exchange.#play([opening], () => opening), args: opening.args };
    return exchange;
  }

  /** A string is a raw line. */
  hear(...frames: unknown[]): Said {
    const lines = frames.map((frame) => (typeof frame === "string" ? frame : JSON.stringify(frame)));
    return this.#play(lines, (line) => this.driver.read(this.#state, line));
  }

  tell(...commands: DriverCommand[]): Said {
    return this.#play(commands, (command) => this.driver.tell(this.#state, command));
  }

  deliver(seq: number, payload?: unknown): Said {
    return this.tell({ type: "deliver", mail: mail(seq, payload), timeoutMs: null });
  }

  prove(fence: number, despiteJobs = false): Said {
    return this.tell({ type: "prove", fence, despiteJobs });
  }

  decide(key: string, allow: boolean, text: string | null = null): Said {
    return this.tell({ type: "decide", key, decision: { allow, text } });
  }

  #play<Input>(inputs: Input[], translate: (input: Input) => Translation<unknown>): Said {
    const said: Said = { sent: [], reports: [], progress: "", logs: [] };
    for (const input of inputs) {
      const { state, send = [], reports = [], progress = "", log } = translate(input);
      this.#state = JSON.parse(JSON.stringify(state));
      said.sent.push(...send.map((line) => JSON.parse(line)));
      said.reports.push(...reports);
      said.progress += progress;
      if (log) said.logs.push(log);
    }
    return said;
  }
}

/** The reports of these types. */
export function only({ reports }: Said, ...types: DriverReport["type"][]): DriverReport[] {
  return reports.filter(({ type }) => types.includes(type));
}
