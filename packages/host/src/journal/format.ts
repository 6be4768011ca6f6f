import { LineReader } from "../runs/lines.ts";

/**
 * A journal is a header line, then one line for each atomic batch, then zeros. The zeros are written ahead, so
 * a sync need not update the file's size, and a disk that has just filled still takes the next few batches.
 */
const VERSION = 1;
export const HEADER: string = `{"journal":"torpor","version":${VERSION}}\n`;

/** A key with its new value, or alone if it is deleted. */
export type Change = [key: string, value?: unknown];

/** Applies every whole batch to `values`, and returns where the last one ends. */
export function replay(fd: number, path: string, values: Map<string, unknown>): number {
  const reader = new LineReader(fd, 0, Number.POSITIVE_INFINITY);
  let end = 0;
  for (let lines = reader.next(); lines; lines = reader.next()) {
    for (const line of lines) {
      // A write that never finished has no newline, or, after a power cut, zeros where some of it should be.
      if (end > 0 && line.includes("\0")) return end;
      if (end === 0) checkHeader(line, path);
      else applyBatch(parseBatch(line, path, end), values);
      end += Buffer.byteLength(line) + 1;
    }
  }
  if (end === 0) checkHeader("", path);
  return end;
}

function checkHeader(line: string, path: string): void {
  if (`${line}\n` === HEADER) return;
  throw new Error(
    `${path} is not a journal of format ${VERSION}. Run the Torpor that wrote it, or move the file away to start this host afresh.`,
  );
}

function parseBatch(line: string, path: string, at: number): Change[] {
  try {
    return JSON.parse(line);
  } catch {
    throw new Error(`${path} is damaged at byte ${at}. Move the file away to start this host afresh.`);
  }
}

function applyBatch(batch: Change[], values: Map<string, unknown>): void {
  for (const [key, value] of batch) {
    if (value === undefined) values.delete(key);
    else values.set(key, value);
  }
}
