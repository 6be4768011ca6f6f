import { constants } from "node:os";
import type { DriverCommand, DriverReport } from "@torpor/core/lifecycle/driver";
import type { Driver } from "../drivers/driver.ts";
import { oneshotAnswer } from "../drivers/oneshot/answer.ts";
import { endHeartbeat } from "../drivers/oneshot/heartbeat.ts";
import type { Gate } from "../journal/journal.ts";
import { Dialogue } from "../runs/dialogue.ts";
import type { FilesListener, RunFiles } from "../runs/files.ts";
import type { RunFolder } from "../runs/folder.ts";
import { type Released, type RunOrigin, type RunProgress, runKey } from "../runs/record.ts";
import type { Wrapper } from "../runs/wrapper.ts";
import type { Measured } from "../sampling/measure.ts";
import type { Host } from "./host.ts";

/** An agent that has just died refuses a line a moment before its wrapper says so. */
const DEAF_PATIENCE_MS = 200;
/** Weighing locks a process's memory map, which would hold a harness up on its way to its first request. */
const WEIGH_AFTER_WAKE_MS = 500;
export const WRAPPER_KILLED: string = "lost its wrapper, which was killed";

/** One run, from the effect that starts it to its receipt. It turns what the run does into observations. */
export class Run {
  readonly key: string;
  /** Set if this process started it. An adopted wrapper is not our child. */
  wrapper: Wrapper | null = null;
  dialogue: Dialogue | null = null;
  files: RunFiles | null = null;
  measured: Measured | null = null;
  /** Its start, and then each stop, one after the other. */
  work: Promise<void> = Promise.resolve();
  /** Aborted once the run is to stop. From then on its exit is no news. */
  readonly stopping: AbortController = new AbortController();
  #exited = false;
  #announced = false;

  constructor(
    private readonly host: Host,
    readonly origin: RunOrigin,
    readonly progress: RunProgress,
  ) {
    this.key = runKey(origin.address, origin.generation);
  }

  get folder(): RunFolder | null {
    return this.progress.enclosure && this.host.paths.run(this.progress.enclosure.id);
  }

  save(): void {
    this.host.holdings.save(this);
    this.host.machine.commitSoon();
  }

  report(report: DriverReport): void {
    const { enclosure } = this.progress;
    if (report.type === "ready" && enclosure) {
      this.host.processes.ready(enclosure, { oneshot: this.origin.oneshotSeq !== null });
    }
    // Until a later generation has been weighed, it counts for as much as the last.
    if (report.type === "ready" && this.origin.generation > 1) this.host.sampler.soon(this, WEIGH_AFTER_WAKE_MS);
    else if (["ready", "answered", "turnEnded", "jobs"].includes(report.type)) this.host.sampler.soon(this);
    this.host.machine.observe(this.origin.address, { type: "report", generation: this.origin.generation, report });
  }

  tell(command: DriverCommand): void {
    const { enclosure } = this.progress;
    if (command.type === "deliver" && enclosure) this.host.processes.turnBegan(enclosure);
    this.dialogue?.tell(command, this.#gateFor(command));
  }

  /** An agent acts on these two, so they must not be forgotten and repeated after a power cut. */
  #gateFor(command: DriverCommand): Gate | null {
    if (command.type === "deliver") return this.host.foresight.gateFor(this.origin.address, command.mail.id);
    return command.type === "decide" ? this.host.journal.synced : null;
  }

  converse(driver: Driver<unknown>): Dialogue {
    const { address } = this.origin;
    this.dialogue = new Dialogue(driver, this.progress, this.host.journal, this.key, {
      report: (report) => this.report(report),
      progress: (text) =>
        this.host.options.onSignal({ type: "progress", address, messageId: this.progress.request?.id ?? null, text }),
      remarks: (lines) => this.host.logs.remark(address, lines),
      changed: () => this.save(),
      deaf: () => setTimeout(() => this.checkExit("closed its stdin"), DEAF_PATIENCE_MS).unref(),
    });
    return this.dialogue;
  }

  /** Tells the machine that the agent exists, in the batch whose commit releases it. */
  spawned(pid: number, released: Released): void {
    const { address, generation } = this.origin;
    const { workspace, tokenHash } = released;
    this.origin.released = released;
    this.host.holdings.add(this);
    this.host.machine.observe(address, { type: "spawned", generation, pid, workspace, tokenHash });
    if (this.origin.oneshotSeq !== null) this.report({ type: "ready" });
  }

  follow(files: RunFiles): void {
    const { host, dialogue } = this;
    const { address, generation } = this.origin;
    this.files = files;
    const listener: FilesListener = {
      lines: dialogue && ((lines) => dialogue.read(lines)),
      stderr: (text) => {
        host.logs.append(address, this.#announced ? text : `[torpor] stderr of generation ${generation}\n${text}`);
        this.#announced = true;
      },
      status: () => this.checkExit(),
      broke: (what) =>
        host.machine.observe(address, { type: "broke", generation, error: `The agent was ended: ${what}.` }),
      isQuiet: () => this.progress.request === null,
      save: (then) => {
        host.journal.whenWritten(then);
        this.save();
      },
    };
    files.tell(listener, this.progress);
  }

  /** Reports the agent's end if its wrapper has recorded one, or else if `otherwise` says why it is over. */
  async checkExit(otherwise?: string): Promise<void> {
    const { files, origin } = this;
    if (!files || !origin.released || this.#exited || this.stopping.signal.aborted) return;
    const code = this.folder?.numbers("status")?.[0] ?? null;
    const how = code === null ? otherwise : describeExit(code);
    if (how === undefined) return;
    this.#exited = true;
    this.dialogue?.close();
    await files.finish();
    if (files.broken || this.stopping.signal.aborted) return;

    const lastWords = files.stderr.ending();
    const detail = `${how}${lastWords ? `: ${lastWords}` : "."}`;
    if (origin.oneshotSeq !== null) {
      endHeartbeat(origin.released.heartbeatFile, code, Date.now());
      const answer = oneshotAnswer(origin.oneshotSeq, code, files.stdout.whole(), `The command ${detail}`);
      if (answer) this.report(answer);
    }
    this.host.machine.observe(origin.address, {
      type: "exited",
      generation: origin.generation,
      code,
      detail: `the agent ${detail}`,
    });
  }

  /** Lets go of its files. Its processes are not touched. */
  close(): void {
    this.stopping.abort();
    this.dialogue?.close();
    this.files?.close();
  }
}

/** A shell reports a death by a signal as 128 plus its number. */
function describeExit(code: number): string {
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  return `exited with code ${code}${signal ? ` (${signal})` : ""}`;
}
