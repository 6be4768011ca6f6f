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
  /** No request is in flight. */
  isQuiet(): boolean;
  /** Journals the progress record, and then calls back. */
  save(then: () => void): void;
}

type Offsets = Pick<RunProgress, "stdoutOffset" | "stderrOffset">;

const nothing = (): void => {};
const NOBODY: FilesListener = {
  lines: null,
  stderr: nothing,
  status: nothing,
  broke: nothing,
  isQuiet: () => false,
  save: nothing,
};

/** Follows all that a run writes. A spare's files are opened and watched before there is a run to tell. */
export class RunFiles {
  readonly stdout: RunStdout;
  readonly stderr: RunStderr;
  readonly #status: Watch;
  private listener = NOBODY;
  #reading = false;
  #closed = false;
  broken = false;

  constructor(
    folder: RunFolder,
    private progress: Offsets = { stdoutOffset: 0, stderrOffset: 0 },
  ) {
    this.stdout = new RunStdout(folder.file("out"), progress.stdoutOffset, () => this.#changed());
    this.stderr = new RunStderr(folder.file("err"), progress.stderrOffset, (text) => {
      this.progress.stderrOffset = this.stderr.offset;
      this.listener.stderr(text);
    });
    this.#status = new Watch(folder.file("status"), () => this.listener.status());
  }

  /** From now on it keeps the offsets in `progress` up to date. */
  tell(listener: FilesListener, progress: Offsets): void {
    this.listener = listener;
    this.progress = progress;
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
      this.stdout.reclaim(this.listener.isQuiet(), (then) => {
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
