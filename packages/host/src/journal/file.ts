import { closeSync, fdatasync, fsyncSync, ftruncateSync, openSync, renameSync, rmSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { KiB } from "@torpor/core/limits";
import { type Change, HEADER, replay } from "./format.ts";

const AHEAD_BYTES = 256 * KiB;

/** One open journal file. A write that throws has changed nothing that a later reader would see. */
export class JournalFile {
  #allocated: number;
  #syncs = 0;
  #closed = false;

  private constructor(
    private readonly fd: number,
    public size: number,
  ) {
    this.#allocated = size;
  }

  /** Reads the file into `values`, and drops its torn tail. */
  static open(path: string, values: Map<string, unknown>): JournalFile {
    const fd = openSync(path, "r+");
    try {
      const end = replay(fd, path, values);
      ftruncateSync(fd, end);
      // What the last owner wrote may not have reached the disk, and is about to be acted on.
      fsyncSync(fd);
      return new JournalFile(fd, end);
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }

  /** Durably replaces whatever is at `path` with a file that holds only `values`. */
  static create(path: string, values: Map<string, unknown>): JournalFile {
    const draft = `${path}.new`;
    const file = new JournalFile(openSync(draft, "w+", 0o600), 0);
    try {
      file.#write(HEADER);
      for (const change of values) file.append([change]);
      fsyncSync(file.fd);
      renameSync(draft, path);
    } catch (error) {
      file.close();
      rmSync(draft, { force: true });
      throw error;
    }
    return file;
  }

  append(batch: Change[]): void {
    this.#write(`${JSON.stringify(batch)}\n`);
  }

  sync(done: (error: Error | null) => void): void {
    this.#syncs++;
    fdatasync(this.fd, (error) => {
      if (--this.#syncs === 0 && this.#closed) closeSync(this.fd);
      done(error);
    });
  }

  close(): void {
    this.#closed = true;
    if (this.#syncs === 0) closeSync(this.fd);
  }

  #write(line: string): void {
    const bytes = Buffer.from(line);
    const end = this.size + bytes.length;
    while (this.#allocated < end) {
      const at = Math.max(this.#allocated, this.size);
      this.#allocated = at + writeSync(this.fd, Buffer.alloc(AHEAD_BYTES), 0, AHEAD_BYTES, at);
    }
    // The newline goes last, so the rest of a write that failed half way is no batch.
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.fd, bytes, done, bytes.length - done, this.size + done);
    }
    this.size = end;
  }
}

/** Makes a rename in the file's folder durable. */
export function syncFolderOf(path: string): void {
  const fd = openSync(dirname(path), "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
