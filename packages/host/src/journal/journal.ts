import { existsSync } from "node:fs";
import { MiB } from "@torpor/core/limits";
import { JournalFile, syncFolderOf } from "./file.ts";
import type { Change } from "./format.ts";

const COMPACT_FROM_BYTES = 4 * MiB;
const RETRY_MS = 500;
/** With two, a delivery never waits out a sync that began just before it was written. */
const MAX_SYNCS = 2;

/** Calls back once something that can't be taken back may be done. */
export type Gate = (open: () => void) => void;

/**
 * A durable map. All changes between two commits reach the disk together or not at all. Values are held by
 * reference and serialised at the commit. While the disk refuses writes, changes pile up and their callbacks wait.
 */
export class Journal {
  readonly #values = new Map<string, unknown>();
  readonly #changed = new Set<string>();
  #file: JournalFile;
  #compactAt = COMPACT_FROM_BYTES;
  #onWritten: (() => void)[] = [];
  #onDurable: (() => void)[] = [];
  #syncs: { callbacks: (() => void)[]; done: boolean }[] = [];
  /** A failed sync leaves the file's pages in doubt, so only a new file will do. */
  #doubted = false;
  #retry: NodeJS.Timeout | null = null;
  closed = false;
  /** Something can't go on before the next commit. */
  isAwaited = false;
  /** Why the disk refuses writes, while it does. */
  trouble: Error | null = null;
  /** An owner whose values are not always consistent replaces this with its own way to a commit. */
  onRetry: () => void = () => this.commit();
  /** Opens as soon as the next commit would survive a power cut. */
  readonly synced: Gate = (open) => {
    this.isAwaited = true;
    this.whenDurable(open);
  };

  constructor(
    private readonly path: string,
    private readonly onTrouble: (error: Error | null) => void,
  ) {
    this.#file = existsSync(path) ? JournalFile.open(path, this.#values) : JournalFile.create(path, this.#values);
    syncFolderOf(path);
  }

  /** A commit would have something to do. */
  get isPending(): boolean {
    return this.#changed.size + this.#onWritten.length > 0;
  }

  get(key: string): unknown {
    return this.#values.get(key);
  }

  /** The values whose keys start with `prefix`, each with the rest of its key. It looks at every key. */
  under(prefix: string): [string, unknown][] {
    return [...this.#values].flatMap(([key, value]) =>
      key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
    );
  }

  set(key: string, value: unknown): void {
    this.#values.set(key, value);
    this.#changed.add(key);
  }

  delete(key: string): void {
    if (this.#values.delete(key)) this.#changed.add(key);
  }

  /** Calls back once the next commit would survive the death of this process. */
  whenWritten(callback: () => void): void {
    this.isAwaited = true;
    this.#onWritten.push(callback);
  }

  /** Calls back, in order, once the next commit would survive a power cut. Unlike `synced`, it is in no hurry for that commit. */
  whenDurable(callback: () => void): void {
    this.#onWritten.push(() => this.#onDurable.push(callback));
  }

  /** Call it only when the values agree with each other. */
  commit(): void {
    if (this.closed || this.#retry) return;
    try {
      this.#write();
    } catch (error) {
      this.#fail(error as Error);
      return;
    }
    if (this.trouble) this.#report(null);
    this.isAwaited = false;
    for (const callback of this.#onWritten.splice(0)) callback();
    this.#sync();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.#retry ?? undefined);
    this.#file.close();
  }

  #write(): void {
    if (this.#doubted) this.#compact();
    else if (this.#changed.size > 0 && !this.#compactedIfDue()) {
      const change = (key: string): Change => (this.#values.has(key) ? [key, this.#values.get(key)] : [key]);
      this.#file.append([...this.#changed].map(change));
    }
    this.#changed.clear();
  }

  /** It takes the place of a batch instead of following one, so that a long answer is not written twice over. */
  #compactedIfDue(): boolean {
    if (this.#file.size < this.#compactAt) return false;
    try {
      this.#compact();
      return true;
    } catch (error) {
      if (this.#doubted) throw error;
      // There may be room to append where there is none for a second file.
      this.#compactAt = this.#file.size + MiB;
      return false;
    }
  }

  #compact(): void {
    const file = JournalFile.create(this.path, this.#values);
    this.#file.close();
    this.#file = file;
    this.#doubted = true;
    syncFolderOf(this.path);
    this.#doubted = false;
    this.#compactAt = Math.max(COMPACT_FROM_BYTES, 2 * file.size);
  }

  #sync(): void {
    if (this.closed || this.#doubted || this.#onDurable.length === 0 || this.#syncs.length >= MAX_SYNCS) return;
    const sync = { callbacks: this.#onDurable.splice(0), done: false };
    this.#syncs.push(sync);
    this.#file.sync((error) => {
      if (this.closed) return;
      if (error) {
        this.#doubted = true;
        this.#onDurable.unshift(...this.#syncs.splice(0).flatMap((failed) => failed.callbacks));
        this.#fail(error);
        return;
      }
      sync.done = true;
      while (this.#syncs[0]?.done) for (const callback of this.#syncs.shift()?.callbacks ?? []) callback();
      this.#sync();
    });
  }

  #fail(error: Error): void {
    if (!this.trouble) this.#report(error);
    this.#retry ??= setTimeout(() => {
      this.#retry = null;
      this.onRetry();
    }, RETRY_MS);
  }

  #report(error: Error | null): void {
    this.trouble = error;
    this.onTrouble(error);
  }
}
