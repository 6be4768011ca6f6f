import { closeSync, constants, fstatSync, futimesSync, openSync, readSync, writeSync } from "node:fs";
import { unless } from "../processes/errno.ts";
import type { RunFolder } from "./folder.ts";

/** PIPE_BUF: a write of this much goes into a FIFO whole or not at all. */
const ATOMIC_BYTES = process.platform === "linux" ? 4096 : 512;
const MAX_WAIT_MS = 50;

/** A line for an agent's stdin. Offsets count every byte that the run was ever sent. */
export interface InputLine {
  start: number;
  text: string;
}

export interface InputListener {
  /** All of this line is in the FIFO. */
  written(line: InputLine): void;
  /** The agent no longer has its stdin open. */
  refused(): void;
}

/**
 * Writes to an agent's stdin so that a later agentd can tell how far it got. The file `sent` holds how many bytes
 * are surely written, and how many may be. The two differ only around one atomic write, and the FIFO's
 * modification time, which is cleared beforehand, shows afterwards that it took place.
 */
export class RunInput {
  #sure = 0;
  #maybe = 0;
  #fifo: number | null = null;
  #marks: number | null;
  #queue: { line: InputLine; bytes: Buffer }[] = [];
  #waitMs = 1;
  #timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly folder: RunFolder,
    public listener: InputListener = { written: () => {}, refused: () => {} },
  ) {
    [this.#sure = 0, this.#maybe = 0] = folder.numbers("sent") ?? [];
    this.#marks = openSync(folder.file("sent"), "r+");
    this.#fifo = this.#openFifo();
    if (this.#fifo !== null && !this.certain && fstatSync(this.#fifo).mtimeMs > 0) this.#mark(this.#maybe, this.#maybe);
  }

  /** False if an earlier agentd died in a write that may or may not have happened. Nothing may be written after it. */
  get certain(): boolean {
    return this.#sure === this.#maybe;
  }

  /** Writes whatever part of the line has not been written yet. */
  send(line: InputLine): void {
    this.#queue.push({ line, bytes: Buffer.from(`${line.text}\n`) });
    if (!this.#timer) this.#pump();
  }

  /** Whether the agent closed its stdin after a write, and left some of that unread. No write would find that out. */
  isAbandoned(): boolean {
    if (this.#fifo === null) return false;
    const probe = this.#openFifo();
    if (probe !== null) {
      closeSync(probe);
      return false;
    }
    const reader = openSync(this.folder.file("in"), constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const byte = Buffer.alloc(1);
      if (!unless(["EAGAIN"], () => readSync(reader, byte))) return false;
      // It goes back, so that the wrapper's count of what is unread stays true. A full FIFO may refuse it.
      unless(["EAGAIN"], () => writeSync(this.#fifo as number, byte));
      return true;
    } finally {
      closeSync(reader);
    }
  }

  close(): void {
    clearTimeout(this.#timer ?? undefined);
    for (const fd of [this.#fifo, this.#marks]) if (fd !== null) closeSync(fd);
    this.#fifo = this.#marks = this.#timer = null;
    this.#queue = [];
  }

  /** `null` if nobody reads it any more. */
  #openFifo(): number | null {
    return unless(["ENXIO"], () => openSync(this.folder.file("in"), constants.O_WRONLY | constants.O_NONBLOCK)) ?? null;
  }

  #pump(): void {
    this.#timer = null;
    for (let head = this.#queue[0]; head && this.#marks !== null && this.certain; head = this.#queue[0]) {
      const done = this.#sure - head.line.start;
      if (done >= head.bytes.length) {
        this.#queue.shift();
        this.listener.written(head.line);
        continue;
      }
      const outcome = this.#write(head.bytes.subarray(done, done + ATOMIC_BYTES));
      if (outcome === "refused") {
        this.listener.refused();
        return;
      }
      if (outcome === "later") {
        this.#timer = setTimeout(() => this.#pump(), this.#waitMs);
        this.#waitMs = Math.min(MAX_WAIT_MS, this.#waitMs * 1.5);
        return;
      }
      this.#waitMs = 1;
    }
  }

  #write(bytes: Buffer): "written" | "later" | "refused" {
    if (this.#fifo === null) return "refused";
    let reached = this.#sure;
    let outcome: "written" | "later" | "refused" = "written";
    try {
      futimesSync(this.#fifo, 0, 0);
      this.#mark(reached, reached + bytes.length);
      reached += writeSync(this.#fifo, bytes);
    } catch (error) {
      outcome = (error as NodeJS.ErrnoException).code === "EPIPE" ? "refused" : "later";
    }
    try {
      this.#mark(reached, reached);
    } catch {
      // The file still says "maybe", which is true, and the next write brings it up to date.
    }
    return outcome;
  }

  #mark(sure: number, maybe: number): void {
    this.#sure = sure;
    this.#maybe = maybe;
    if (this.#marks !== null) writeSync(this.#marks, `${sure} ${maybe}\n`, 0);
  }
}

/** Whether the agent provably read nothing from `offset` on. Ask only once all of the run has ended. */
export function wasUnreadFrom(folder: RunFolder, offset: number): boolean {
  const marks = folder.numbers("sent");
  if (marks === null) return false;
  const [, atMostSent = 0] = marks;
  const [atLeastUnread = 0] = folder.numbers("unread") ?? [];
  return atMostSent - atLeastUnread <= offset;
}
