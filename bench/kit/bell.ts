import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { afterwards } from "./cleanup.ts";

/** A FIFO that every contender writes to at the moment it has the message, so that one clock times them all. */
export class Bell {
  readonly path: string;
  private readonly pipe: Socket;

  constructor(dir: string) {
    this.path = join(dir, "bell");
    execFileSync("mkfifo", [this.path]);
    this.pipe = new Socket({ fd: openSync(this.path, "r+"), writable: false });
    afterwards(() => this.pipe.destroy());
  }

  /** How long after the start of `send` the bell rang. It returns once `send` is done too. */
  async time(send: () => Promise<unknown>): Promise<number> {
    const rung = once(this.pipe, "data").then(() => performance.now());
    const start = performance.now();
    const [end] = await Promise.all([rung, send()]);
    return end - start;
  }
}
