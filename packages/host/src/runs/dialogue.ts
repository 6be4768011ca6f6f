import type { DriverCommand, DriverReport } from "@torpor/core/lifecycle/driver";
import type { Driver, Translation } from "../drivers/driver.ts";
import type { Gate, Journal } from "../journal/journal.ts";
import { unless } from "../processes/errno.ts";
import type { InputLine, RunInput } from "./input.ts";
import type { RunProgress } from "./record.ts";

/** So many remarks are logged for one read. An agent that prints rubbish prints a lot of it. */
const MAX_REMARKS = 50;

export interface DialogueListener {
  report(report: DriverReport): void;
  progress(text: string): void;
  remarks(lines: string[]): void;
  /** The progress record must be journalled. */
  changed(): void;
  /** The agent has closed its stdin. */
  deaf(): void;
}

/** A run's exchange with its agent, through its driver. No line goes out before the journal holds it. */
export class Dialogue {
  #input: RunInput | null = null;
  /** Lines that the journal holds, and the FIFO doesn't yet. */
  readonly #unsent = new Set<InputLine>();
  #awaitingSync = 0;
  #closed = false;

  constructor(
    readonly driver: Driver<unknown>,
    private readonly progress: RunProgress,
    private readonly journal: Journal,
    private readonly runKey: string,
    private readonly listener: DialogueListener,
  ) {}

  /** Takes over the lines that an earlier agentd had journalled. */
  inherit(lines: InputLine[]): void {
    for (const line of lines) this.#unsent.add(line);
  }

  /** Takes over the agent's stdin, and sends what is waiting. False if nothing can safely be sent any more. */
  connect(input: RunInput): boolean {
    this.#input = input;
    input.listener = { written: (line) => this.#forget(line), refused: () => this.listener.deaf() };
    for (const line of [...this.#unsent]) input.send(line);
    return input.certain;
  }

  /** Its lines wait for `gate` too, if there is one. */
  tell(command: DriverCommand, gate: Gate | null): void {
    if (command.type === "deliver") this.progress.request = { id: command.mail.id, start: this.progress.inputEnd };
    this.apply(this.driver.tell(this.progress.codec, command), gate);
    this.listener.changed();
  }

  read(lines: string[]): void {
    const remarks: string[] = [];
    for (const line of lines) {
      try {
        const { log, ...translation } = this.driver.read(this.progress.codec, line);
        this.apply(translation);
        if (log) remarks.push(log);
      } catch (error) {
        remarks.push(`dropped a line of stdout that could not be read: ${(error as Error).message}`);
      }
    }
    const unlisted = remarks.length - MAX_REMARKS;
    if (unlisted > 0) remarks.splice(0, unlisted, `left out ${unlisted} remarks`);
    if (remarks.length > 0) this.listener.remarks(remarks);
  }

  /** A step that neither reports nor sends needs no journal entry: a new agentd would read the line again. */
  apply({ state, send = [], reports = [], progress, log }: Translation<unknown>, gate: Gate | null = null): void {
    this.progress.codec = state;
    for (const text of send) this.#send(text, gate);
    if (progress) this.listener.progress(progress);
    if (log) this.listener.remarks([log]);
    for (const report of reports) {
      if (report.type === "answered") this.progress.request = null;
      this.listener.report(report);
    }
    if (send.length + reports.length > 0) this.listener.changed();
  }

  /** Call it now and then. It notices a request that went into the FIFO just as the agent closed its end. */
  checkHearing(): void {
    if (this.progress.request && unless(["ENOENT"], () => this.#input?.isAbandoned())) this.listener.deaf();
  }

  /** Closes our end of the agent's stdin. Lines that were not sent never will be. */
  close(): void {
    this.#closed = true;
    this.#input?.close();
  }

  forgetUnsent(): void {
    for (const line of this.#unsent) this.#forget(line);
  }

  #forget(line: InputLine): void {
    this.#unsent.delete(line);
    this.journal.delete(this.#keyOf(line));
  }

  #send(text: string, gate: Gate | null): void {
    const line = { start: this.progress.inputEnd, text };
    this.progress.inputEnd += Buffer.byteLength(text) + 1;
    if (this.#closed) return;
    this.journal.set(this.#keyOf(line), line);
    this.#unsent.add(line);
    const write = (): void => {
      if (!this.#closed) this.#input?.send(line);
    };
    // No line overtakes one that waits.
    const wait = this.#awaitingSync > 0 ? this.journal.synced : gate;
    if (!wait) {
      this.journal.whenWritten(write);
      return;
    }
    this.#awaitingSync++;
    wait(() => {
      this.#awaitingSync--;
      write();
    });
  }

  #keyOf(line: InputLine): string {
    return `input/${this.runKey}/${line.start}`;
  }
}
