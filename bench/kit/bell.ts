import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { afterwards } from "./cleanup.ts";

/** A thread that does nothing else, so that a sender which is busy with its receipt doesn't hold the clock up. */
const LISTENER = `
  const { parentPort, workerData: fd } = require("node:worker_threads");
  const [{ readSync }, ring] = [require("node:fs"), Buffer.alloc(1)];
  while (readSync(fd, ring) && ring[0] !== 0) parentPort.postMessage(process.hrtime.bigint());`;

/** A FIFO that every contender writes to at the moment it has the message, so that one clock times them all. */
export class Bell {
  readonly path: string;
  readonly #listener: Worker;

  constructor(dir: string) {
    this.path = join(dir, "bell");
    execFileSync("mkfifo", [this.path]);
    const fd = openSync(this.path, "r+");
    this.#listener = new Worker(LISTENER, { eval: true, execArgv: [], workerData: fd });
    afterwards(() => writeSync(fd, "\0") && once(this.#listener, "exit"));
  }

  /** How long after the start of `send` the bell rang. It returns once `send` is done too. */
  async time(send: () => Promise<unknown>): Promise<number> {
    const rung = once(this.#listener, "message");
    const start = process.hrtime.bigint();
    const [[end]] = await Promise.all([rung, send()]);
    return Number(end - start) / 1e6;
  }
}
