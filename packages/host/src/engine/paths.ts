import { hash } from "node:crypto";
import { join } from "node:path";
import { RunFolder } from "../runs/folder.ts";

/** Where a host keeps things, under `host/` in its home. */
export class HostPaths {
  readonly root: string;
  readonly journal: string;
  readonly runs: string;
  readonly bin: string;

  constructor(readonly home: string) {
    this.root = join(home, "host");
    this.journal = join(this.root, "journal");
    this.runs = join(this.root, "runs");
    this.bin = join(this.root, "bin");
  }

  run(enclosureId: string): RunFolder {
    return new RunFolder(join(this.runs, enclosureId));
  }

  /** The digest keeps addresses apart that differ only in case, which some file systems ignore. */
  instance(address: string, ...inside: ("log" | "keep")[]): string {
    const digest = hash("sha256", address).slice(0, 12);
    return join(this.root, "instances", `${address.replace(/[^\w-]/g, "_")}.${digest}`, ...inside);
  }
}
