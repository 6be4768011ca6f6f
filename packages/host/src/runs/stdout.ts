import { execFile } from "node:child_process";
import { closeSync, fstatSync, ftruncateSync, openSync } from "node:fs";
import { MAX_OUTPUT_BYTES, MiB } from "@torpor/core/limits";
import { LineReader, readRange } from "./lines.ts";
import { Rewrites } from "./rewrites.ts";
import { Watch } from "./watch.ts";

const RECLAIM_FROM_BYTES = 4 * MiB;
/** Past this much unread output, an agent is writing faster than anything could read. */
const MAX_BACKLOG_BYTES = 4 * MAX_OUTPUT_BYTES;
const REST_MS = 5;

/** The file that an agent's stdout is appended to. */
export class RunStdout {
  readonly #fd: number;
  readonly #watch: Watch;
  readonly #rewrites: Rewrites;
  lines: LineReader;
  #reclaimed = 0;
  #closed = false;
  #canPunch = process.platform === "linux";
  /** Such an agent may write the same answer over its last, which only shows if we empty the file in between. */
  #rewritten = false;

  constructor(
    private readonly path: string,
    offset: number,
    onChange: () => void,
  ) {
    this.#fd = openSync(path, "r+");
    // A shorter file was emptied just before agentd died.
    this.lines = new LineReader(this.#fd, this.size() < offset ? 0 : offset);
    this.#rewrites = new Rewrites(this.#fd);
    this.#watch = new Watch(path, onChange);
  }

  get offset(): number {
    return this.lines.offset;
  }

  size(): number {
    return fstatSync(this.#fd).size;
  }

  /** The lines that end in the next stretch of the file, or `null` at its end. */
  next(): string[] | null {
    this.#noticeRewrite();
    // Nothing is read that `rewrites` has not seen the start of.
    return this.#rewrites.sawText ? this.lines.next() : null;
  }

  /** All of it, for a one-shot command. */
  whole(): string {
    return readRange(this.#fd, 0, Math.min(this.size(), MAX_OUTPUT_BYTES)).toString();
  }

  /** Which limit the agent has broken, if any. */
  breach(asLines: boolean): string | null {
    const limit = `the limit of ${MAX_OUTPUT_BYTES / MiB} MiB`;
    if (!asLines) return this.size() > MAX_OUTPUT_BYTES ? `its answer passed ${limit}` : null;
    if (this.lines.overflowed) return `a line of its output passed ${limit}`;
    if (this.size() - this.offset <= MAX_BACKLOG_BYTES) return null;
    return `its unread output passed ${MAX_BACKLOG_BYTES / MiB} MiB, four times ${limit} for a line`;
  }

  /** For output that nobody will read. */
  discard(): void {
    ftruncateSync(this.#fd, 0);
    this.#watch.rest(REST_MS);
  }

  get reclaimable(): boolean {
    return this.offset - this.#reclaimed >= (this.#rewritten ? 1 : RECLAIM_FROM_BYTES);
  }

  /**
   * Gives back the disk space of what has been read, once `saved` says that the offset is journalled. A hole is
   * safe at any time. Emptying the file would lose a line written meanwhile, so that waits until the agent is quiet.
   */
  reclaim(quiet: boolean, saved: (then: () => void) => void): void {
    const { offset } = this;
    if (this.#canPunch && !this.#rewritten) {
      this.#reclaimed = offset;
      saved(() =>
        execFile("fallocate", ["--punch-hole", "--length", `${offset}`, this.path], (error) => {
          if (error) this.#canPunch = false;
        }),
      );
    } else if (quiet && this.size() === offset) {
      saved(() => this.#empty() && saved(() => {}));
    }
  }

  close(): void {
    this.#closed = true;
    this.#watch.close();
    closeSync(this.#fd);
  }

  /** Whether it did, which it doesn't if anything has been written since the last read. */
  #empty(): boolean {
    if (this.#closed) return false;
    this.#noticeRewrite();
    if (this.offset === 0 || this.size() !== this.offset) return false;
    ftruncateSync(this.#fd, 0);
    this.#rewrites.forget();
    this.#startOver();
    return true;
  }

  #noticeRewrite(): void {
    if (!this.#rewrites.happened()) return;
    this.#rewritten = true;
    this.#startOver();
  }

  #startOver(): void {
    this.lines = new LineReader(this.#fd, 0);
    this.#reclaimed = 0;
  }
}
