import { execFile } from "node:child_process";
import { closeSync, fstatSync, ftruncateSync, openSync } from "node:fs";
import { MAX_OUTPUT_BYTES, MiB } from "@torpor/core/limits";
import { LineReader, readRange } from "./lines.ts";
import { Watch } from "./watch.ts";

const RECLAIM_FROM_BYTES = 4 * MiB;
/** Past this much unread output, an agent is writing faster than anything could read. */
const MAX_BACKLOG_BYTES = 4 * MAX_OUTPUT_BYTES;
const REST_MS = 5;

/** The file that an agent's stdout is appended to. */
export class RunStdout {
  readonly #fd: number;
  readonly #watch: Watch;
  lines: LineReader;
  #reclaimed = 0;
  #canPunch = process.platform === "linux";

  constructor(
    private readonly path: string,
    offset: number,
    onChange: () => void,
  ) {
    this.#fd = openSync(path, "r+");
    // A shorter file was emptied just before agentd died.
    this.lines = new LineReader(this.#fd, this.size() < offset ? 0 : offset);
    this.#watch = new Watch(path, onChange);
  }

  get offset(): number {
    return this.lines.offset;
  }

  size(): number {
    return fstatSync(this.#fd).size;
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
    return this.offset - this.#reclaimed >= RECLAIM_FROM_BYTES;
  }

  /**
   * Gives back the disk space of what has been read, once `saved` says that the offset is journalled. A hole is
   * safe at any time. Emptying the file would lose a line written meanwhile, so that waits until the agent is quiet.
   */
  reclaim(quiet: boolean, saved: (then: () => void) => void): void {
    const { offset } = this;
    if (this.#canPunch) {
      this.#reclaimed = offset;
      saved(() =>
        execFile("fallocate", ["--punch-hole", "--length", `${offset}`, this.path], (error) => {
          if (error) this.#canPunch = false;
        }),
      );
    } else if (quiet && this.size() === offset) {
      ftruncateSync(this.#fd, 0);
      this.lines = new LineReader(this.#fd, 0);
      this.#reclaimed = 0;
      saved(() => {});
    }
  }

  close(): void {
    this.#watch.close();
    closeSync(this.#fd);
  }
}
