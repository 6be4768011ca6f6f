import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";

/** Each runs `sh idle <its name>` in some way that common supervisors lose track of. */
const CHILDREN = {
  plain: "sh idle plain &",
  deaf: "(trap '' TERM; exec sh idle deaf) &",
  session: "setsid sh idle session &",
  daemon: "(setsid sh idle daemon &)",
  bare: "(setsid env -i /bin/sh idle bare &)",
  hopper: "(setsid sh hop &)",
};

export type Awkward = keyof typeof CHILDREN;

/** With no cgroup, nothing ties a daemon with no environment to its run, and `ps` is too slow for the hopper. */
export const UNSEEN: Record<string, Awkward[]> = { cgroup: [], proc: ["bare"], ps: ["bare", "hopper"] };

/** Six children that are hard to end, working in a folder of the test's. */
export class AwkwardChildren {
  constructor(private readonly folder: string) {
    writeFileSync(join(folder, "idle"), 'echo $$ >"$1.new"; mv "$1.new" "$1.pid"; exec sleep 600\n');
    writeFileSync(join(folder, "hop"), "[ -e hop ] || exit; : >hopper.pid; sleep 0.02; sh hop &\n");
  }

  /** A shell command that starts them all, and holds none of its caller's output open. */
  get command(): string {
    return `cd ${this.folder}; { ${Object.values(CHILDREN).join("\n")}\n} </dev/null >/dev/null 2>&1`;
  }

  async started(): Promise<void> {
    await until("six children", () => Object.keys(CHILDREN).every((name) => existsSync(this.file(name))));
  }

  async survivors(): Promise<Awkward[]> {
    // The hopper never keeps a pid, so it is known by its trail.
    rmSync(this.file("hopper"), { force: true });
    await sleep(300);
    return (Object.keys(CHILDREN) as Awkward[]).filter((name) =>
      name === "hopper" ? existsSync(this.file(name)) : isAlive(Number(readFileSync(this.file(name), "utf8"))),
    );
  }

  stopHopping(): void {
    rmSync(join(this.folder, "hop"));
  }

  private file(name: string): string {
    return join(this.folder, `${name}.pid`);
  }
}
