import { readSync } from "node:fs";
import { KiB, MAX_OUTPUT_BYTES } from "@torpor/core/limits";

const NEWLINE = 10;
// Shared by every run: a read is synchronous, and nothing in it is kept.
const chunk = Buffer.allocUnsafe(64 * KiB);

/**
 * Reads whole lines from a file that grows. An unfinished line stays in the file, so it costs no memory, and
 * `offset` is all that a new reader needs to go on from here.
 */
export class LineReader {
  /** Where the first line that has not been returned starts. */
  offset: number;
  /** A line passed the limit. Nothing more is returned. */
  overflowed = false;
  #scanned: number;

  constructor(
    private readonly fd: number,
    offset: number,
    private readonly limit: number = MAX_OUTPUT_BYTES,
  ) {
    this.offset = offset;
    this.#scanned = offset;
  }

  /** The lines that end in the next stretch of the file, or `null` at its end. */
  next(): string[] | null {
    if (this.overflowed) return null;
    const base = this.#scanned;
    const bytes = chunk.subarray(0, readSync(this.fd, chunk, 0, chunk.length, base));
    if (bytes.length === 0) return null;
    this.#scanned += bytes.length;

    const lines: string[] = [];
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, end + 1)) {
      if (base + end - this.offset > this.limit) break;
      const start = this.offset - base;
      lines.push(
        start >= 0 ? bytes.toString("utf8", start, end) : readRange(this.fd, this.offset, base + end).toString(),
      );
      this.offset = base + end + 1;
    }
    this.overflowed = this.#scanned - this.offset > this.limit;
    return lines;
  }

  /** How far the file has been looked at. */
  get scanned(): number {
    return this.#scanned;
  }

  /** The unfinished line, for when its writer has gone. */
  remainder(): string[] {
    if (this.overflowed || this.offset === this.#scanned) return [];
    const line = readRange(this.fd, this.offset, this.#scanned).toString();
    this.offset = this.#scanned;
    return [line];
  }
}

export function readRange(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}
