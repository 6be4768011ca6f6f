import { closeSync, fstatSync, ftruncateSync, openSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { KiB, MiB } from "@torpor/core/limits";
import { readRange } from "./lines.ts";
import { Rewrites } from "./rewrites.ts";
import { Watch } from "./watch.ts";

const PASS_BYTES = 256 * KiB;
const TRUNCATE_FROM_BYTES = 4 * MiB;
const ENDING_BYTES = 2 * KiB;
const REST_MS = 10;

/** Passes a run's stderr on to its log. In a flood it skips to the newest lines, and empties the file. */
export class RunStderr {
  readonly #fd: number;
  readonly #watch: Watch;
  readonly #rewrites: Rewrites;
  readonly #decoder = new StringDecoder();
  /** The last words before the file was emptied. */
  #before = "";

  constructor(
    path: string,
    public offset: number,
    private readonly onText: (text: string) => void,
  ) {
    this.#fd = openSync(path, "r+");
    this.#rewrites = new Rewrites(this.#fd);
    this.#watch = new Watch(path, () => {
      if (this.pump()) this.#watch.rest(REST_MS);
    });
  }

  /** Whether there was anything new. */
  pump(): boolean {
    const size = fstatSync(this.#fd).size;
    if (this.#rewrites.happened() || size < this.offset) this.offset = 0;
    if (size === this.offset) return false;
    const start = Math.max(this.offset, size - PASS_BYTES);
    const skipped = start - this.offset;
    const parts = [readRange(this.#fd, start, size)];
    this.offset = size;
    if (size >= TRUNCATE_FROM_BYTES) {
      // What is written between this read and the truncation is lost, so nothing else happens between them.
      parts.push(readRange(this.#fd, size, size + PASS_BYTES));
      ftruncateSync(this.#fd, 0);
      this.#rewrites.forget();
      this.offset = 0;
    }
    const text = this.#decoder.write(Buffer.concat(parts));
    if (this.offset === 0) this.#before = text.slice(-ENDING_BYTES);
    this.onText(skipped > 0 ? `\n[torpor] skipped ${skipped} bytes of stderr\n${text}` : text);
    return true;
  }

  /** Its last words, for an error. */
  ending(): string {
    this.pump();
    const last = readRange(this.#fd, Math.max(0, this.offset - ENDING_BYTES), this.offset);
    return `${this.#before}${last}`.slice(-ENDING_BYTES).trim();
  }

  close(): void {
    this.#watch.close();
    closeSync(this.#fd);
  }
}
