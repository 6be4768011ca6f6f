import { spawnSync } from "node:child_process";
import { KiB, MiB } from "@torpor/core/limits";
import type { Moment } from "@torpor/core/reap/enclosure";
import { fileName } from "@torpor/core/reap/programs";
import { type Process, type Table, tableOf } from "@torpor/core/reap/table";
import { seconds } from "@torpor/core/time";
import { execa } from "execa";
import { MARKER, parseName } from "../containment/marker.ts";
import { type Memory, type Source, UnreadableTableError } from "./source.ts";

const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S+)\s+(\S+)\s+(\d+)\s+(\S+)\s+(\S+)\s+\w{3} (.{15} \d{4})\s+(.*)$/;
const MARKER_ENTRY = new RegExp(` ${MARKER}=(\\S+)`);
const WITH_ENVIRONMENT = { darwin: "-E", linux: "e" }[process.platform as string] ?? "-e";
// macOS shows neither threads nor ignored signals. Repeating a column keeps the rows in one shape.
const DETAILED = process.platform !== "darwin";
const COLUMNS = ["pid", "ppid", "pgid", "uid", "tty", "stat", "rss"]
  .concat(DETAILED ? ["nlwp", "sigignore"] : ["pid", "pid"], ["lstart", "command"])
  .flatMap((column) => ["-o", `${column}=`]);

const run = execa({ env: { LC_ALL: "C", TZ: "UTC" }, stdin: "ignore", timeout: seconds(20), maxBuffer: 256 * MiB });

/** For machines with no /proc. Start times are whole seconds, and memory is RSS. */
export class PsSource implements Source {
  readonly memoryKind = "rss";
  /** Start times are on the wall clock here, so they already differ from one boot to the next. */
  readonly boot = "any";
  private readonly sizes = new WeakMap<Process, number>();

  async readAll(options?: { folders: boolean }): Promise<Table> {
    const [rows, environments, folders] = await Promise.all([
      ps("-A", ...COLUMNS),
      ps("-A", WITH_ENVIRONMENT, "-o", "pid=", "-o", "command="),
      options?.folders ? readFolders() : undefined,
    ]);
    const byPid = new Map(environments.map((line) => [Number.parseInt(line, 10), line.replace(/^\s*\d+\s+/, "")]));
    return this.parse(rows, byPid, folders);
  }

  async read(pids: number[]): Promise<Table> {
    // Asking for ourselves too tells "they are all gone" from "ps has failed".
    const table = this.parse(await ps("-p", [process.pid, ...pids].join(","), ...COLUMNS));
    return tableOf(pids.flatMap((pid) => table.get(pid) ?? []));
  }

  private parse(rows: string[], environments?: Map<number, string>, folders?: Map<number, string>): Table {
    const table = new Map<number, Process>();
    for (const row of rows) {
      const [, pid, parent, group, user, terminal, state, rss, threads, ignored, start, command] = ROW.exec(row) ?? [];
      if (command === undefined) throw new UnreadableTableError("ps printed a row in an unknown format");
      if (state?.startsWith("Z")) continue;
      // The environment follows the command line, where anyone may mention a marker.
      const environment = environments?.get(Number(pid))?.slice(command.length);
      const each: Process = {
        pid: Number(pid),
        start: Date.parse(`${start} UTC`),
        parent: Number(parent),
        group: Number(group),
        session: null,
        terminal: /^[?-]/.test(String(terminal)) ? null : String(terminal),
        threads: DETAILED ? Number(threads) : 1,
        ignoresHangup: DETAILED && /[13579bdf]$/.test(String(ignored)),
        name: fileName(command.split(" ", 1)[0] ?? ""),
        command,
        user: Number(user),
        folder: folders?.get(Number(pid)) ?? null,
        owner: parseName(MARKER_ENTRY.exec(environment ?? "")?.[1]),
      };
      table.set(each.pid, each);
      this.sizes.set(each, Number(rss) * KiB);
    }
    if (!table.has(process.pid)) throw new UnreadableTableError("ps doesn't list Torpor itself");
    return table;
  }

  async memoryOf(each: Process): Promise<Memory> {
    return { pssBytes: this.sizes.get(each) ?? 0, swapBytes: 0 };
  }

  now(): Moment {
    const wall = Date.now();
    // Starting a process is the only portable way to learn the newest pid.
    const lastPid = spawnSync("/bin/sh", ["-c", ":"], { stdio: "ignore" }).pid || null;
    return { at: wall, slack: seconds(3), lastPid, wall };
  }
}

async function ps(...args: string[]): Promise<string[]> {
  const result = await run("ps", ["-ww", ...args], { reject: false });
  // Not execa's full message: that quotes stdout, which holds other processes' environments.
  if (result.failed) throw new UnreadableTableError(result.stderr || result.shortMessage);
  return result.stdout.split("\n");
}

/** Working directories by pid, as far as `lsof` is there and may see them. */
async function readFolders(): Promise<Map<number, string>> {
  const { stdout } = await run("lsof", ["-n", "-P", "-w", "-d", "cwd", "-Fpn"], { reject: false });
  const entries = [...(stdout ?? "").matchAll(/^p(\d+)\n(?:f.*\n)?n(\/.*)$/gm)];
  return new Map(entries.map(([, pid, folder]) => [Number(pid), String(folder)]));
}
