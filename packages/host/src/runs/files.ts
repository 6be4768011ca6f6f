import { setImmediate } from "node:timers/promises";
import type { RunFolder } from "./folder.ts";
import type { RunProgress } from "./record.ts";
import { RunStderr } from "./stderr.ts";
import { RunStdout } from "./stdout.ts";
import { Watch } from "./watch.ts";

export interface FilesListener {
  /** `null` for a one-shot command, whose stdout is read whole at its end. */
  lines: ((lines: string[]) => void) | null;
  stderr(text: string): void;
  /** The wrapper may have recorded an exit status. */
  status(): void;
  broke(what: string): void;
  /** Journals the progress record, and then calls back. */
  save(then: () => void): void;
}

/** Follows all that a run writes. */
export class RunFiles {
  readonly stdout: RunStdout;
  readonly stderr: RunStderr;
  readonly #status: Watch;
  #reading = false;
  #closed = false;
  broken = false;

  constructor(
    folder: RunFolder,
    private readonly progress: RunProgress,
    private readonly listener: FilesListener,
  ) {
    this.stdout = new RunStdout(folder.file("out"), progress.stdoutOffset, () => this.#changed());
    this.stderr = new RunStderr(folder.file("err"), progress.stderrOffset, (text) => {
      progress.stderrOffset = this.stderr.offset;
      listener.stderr(text);
    });
    this.#status = new Watch(folder.file("status"), () => listener.status());
    // It may have been written to before it was watched.
    this.stderr.pump();
  }

  /** Reads all the stdout that has been written so far, a stretch in each turn of the event loop. */
  async catchUp(): Promise<void> {
    if (this.#closed) return;
    const end = this.stdout.size();
    while (this.#readStretch() && this.stdout.lines.scanned < end) await setImmediate();
  }

  /** The agent has gone, so a last line counts without its newline. */
  async finish(): Promise<void> {
    await this.catchUp();
    if (!this.#closed && !this.broken) this.#take(this.stdout.lines.remainder());
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.stdout.close();
    this.stderr.close();
    this.#status.close();
  }

  async #changed(): Promise<void> {
    if (this.#reading) return;
    this.#reading = true;
    while (this.#readStretch() && this.stdout.lines.scanned < this.stdout.size()) await setImmediate();
    this.#reading = false;
  }

  /** Whether there was anything to read. */
  #readStretch(): boolean {
    if (this.#closed) return false;
    if (this.broken) {
      this.stdout.discard();
      return false;
    }
    const lines = this.listener.lines && this.stdout.next();
    if (lines) this.#take(lines);
    const breach = this.stdout.breach(this.listener.lines !== null);
    if (breach !== null) {
      this.broken = true;
      this.stdout.discard();
      this.listener.broke(breach);
      return false;
    }
    if (this.stdout.reclaimable) {
      this.stdout.reclaim(this.progress.request === null, (then) => {
        this.progress.stdoutOffset = this.stdout.offset;
        this.listener.save(then);
      });
    }
    return lines !== null;
  }

  #take(lines: string[]): void {
    this.progress.stdoutOffset = this.stdout.offset;
    this.listener.lines?.(lines);
  }
}
