import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unless } from "../processes/errno.ts";

/** The files through which agentd and a wrapper talk. `wrapper.sh` uses the same names. */
export type RunFile = "in" | "out" | "err" | "pid" | "status" | "unread" | "sent" | "payload.json" | "tmp";

export class RunFolder {
  constructor(readonly path: string) {}

  file(name: RunFile): string {
    return join(this.path, name);
  }

  create(): void {
    mkdirSync(this.file("tmp"), { recursive: true, mode: 0o700 });
    for (const name of ["out", "err"] as const) writeFileSync(this.file(name), "", { mode: 0o600 });
    // These are overwritten in place later, when the disk may be full.
    for (const name of ["pid", "status", "sent"] as const)
      writeFileSync(this.file(name), " ".repeat(40), { mode: 0o600 });
  }

  /** The numbers on the file's first line: none until that line is whole, and `null` if there is no such file. */
  numbers(name: RunFile): number[] | null {
    const text = unless(["ENOENT"], () => readFileSync(this.file(name), "utf8"));
    if (text === undefined) return null;
    return /^.*\n/.exec(text)?.[0].match(/\d+/g)?.map(Number) ?? [];
  }
}
