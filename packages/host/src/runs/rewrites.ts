import { readRange } from "./lines.ts";

const HEAD_BYTES = 256;

/** Notices that a file was started afresh. `echo >/dev/stdout` does that to a file, where a pipe would not mind. */
export class Rewrites {
  #head: Buffer;

  constructor(private readonly fd: number) {
    this.#head = readRange(fd, 0, HEAD_BYTES);
  }

  get sawText(): boolean {
    return this.#head.length > 0;
  }

  /** Whether it no longer starts as it did at the last look. A hole that we punched is no rewrite. */
  happened(): boolean {
    const before = this.#head;
    this.#head = readRange(this.fd, 0, HEAD_BYTES);
    const kept = this.#head.subarray(0, before.length);
    return kept.length < before.length || kept.some((byte, at) => byte !== 0 && byte !== before[at]);
  }

  /** We emptied it ourselves. */
  forget(): void {
    this.#head = Buffer.alloc(0);
  }
}
