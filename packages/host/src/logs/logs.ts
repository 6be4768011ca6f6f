import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { MiB } from "@torpor/core/limits";

/** An instance keeps two files of about this size. */
const ROTATE_BYTES = MiB;

/** Each instance's log: its runs' stderr, and Torpor's remarks about them. It outlasts the runs. */
export class Logs {
  readonly #followers = new Map<string, Set<(text: string) => void>>();

  constructor(private readonly pathOf: (address: string) => string) {}

  append(address: string, text: string): void {
    for (const follower of this.#followers.get(address) ?? []) follower(text);
    const path = this.pathOf(address);
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (size === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      else if (size >= ROTATE_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, text, { mode: 0o600 });
    } catch {
      // A full disk costs log lines, and must cost nothing more.
    }
  }

  remark(address: string, lines: string[]): void {
    this.append(address, lines.map((line) => `[torpor] ${line}\n`).join(""));
  }

  /** The last `count` lines. */
  tail(address: string, count: number): string {
    const path = this.pathOf(address);
    const text = [`${path}.1`, path]
      .map((file) => (statSync(file, { throwIfNoEntry: false }) ? readFileSync(file, "utf8") : ""))
      .join("");
    let start = text.length;
    for (let left = count; left > 0 && start > 0; left--) start = start < 2 ? 0 : text.lastIndexOf("\n", start - 2) + 1;
    return text.slice(start);
  }

  /** Calls back with all that is appended from now on, until the returned function is called. */
  follow(address: string, follower: (text: string) => void): () => void {
    const followers = this.#followers.get(address) ?? new Set();
    this.#followers.set(address, followers.add(follower));
    return () => {
      if (followers.delete(follower) && followers.size === 0) this.#followers.delete(address);
    };
  }
}
