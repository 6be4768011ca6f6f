import type { Moment } from "@torpor/core/reap/enclosure";
import type { Process, Table } from "@torpor/core/reap/table";

export interface Memory {
  pssBytes: number;
  swapBytes: number;
}

/** A way to read the process table. Every read throws if it can't be done: an error is never an empty table. */
export interface Source {
  boot: string;
  memoryKind: "pss" | "rss";
  /** With `folders`, working directories are wanted, even if they are slow to get. */
  readAll(options?: { folders: boolean }): Promise<Table>;
  /** Those of `pids` that live. */
  read(pids: number[]): Promise<Table>;
  memoryOf(each: Process): Promise<Memory>;
  now(): Moment;
}

export class UnreadableTableError extends Error {
  constructor(cause: unknown) {
    super(`The process table can't be read: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

export function wallTimeOf(each: Process, now: Moment): number {
  return Math.round(now.wall - (now.at - each.start));
}
