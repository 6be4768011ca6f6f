import { closeSync, openSync, read, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { promisify } from "node:util";
import { KiB } from "@torpor/core/limits";
import type { Moment } from "@torpor/core/reap/enclosure";
import type { Owner, Process, Table } from "@torpor/core/reap/table";
import { MARKER, parseName } from "../containment/marker.ts";
import { unless, unlessAsync } from "./errno.ts";
import { type Memory, type Source, UnreadableTableError } from "./source.ts";

/** USER_HZ is 100 on every architecture that Node runs on. */
const TICK_MS = 10;
const GONE = ["ENOENT", "ESRCH"];
const GONE_OR_PRIVATE = [...GONE, "EACCES", "EPERM"];
const RELISTS = 4;
/** Until it has called exec, a new process shows its parent's environment. */
const SETTLING_MS = 10_000;
const MARKER_ENTRY = new RegExp(`(?:^|\0)${MARKER}=([^\0]*)`);

const buffer = Buffer.allocUnsafe(4 * KiB);
const readAside = promisify(read);
const idleBuffers: Buffer[] = [];

/** A third of the cost of `readFileSync`, which counts when the whole table is read. */
function readShort(path: string): string {
  const fd = openSync(path, "r");
  try {
    return buffer.toString("utf8", 0, readSync(fd, buffer));
  } finally {
    closeSync(fd);
  }
}

const keptOpen = new Map<string, number>();

/** For the files that every wake reads, which cost more to open than to read. */
function readAgain(path: string): string {
  const fd = keptOpen.get(path) ?? openSync(path, "r");
  keptOpen.set(path, fd);
  return buffer.toString("latin1", 0, readSync(fd, buffer, 0, buffer.length, 0));
}

/** One trip to the thread pool, where `readFile` makes five. */
async function readShortAside(path: string): Promise<string> {
  const fd = openSync(path, "r");
  const buffer = idleBuffers.pop() ?? Buffer.allocUnsafeSlow(2 * KiB);
  try {
    return buffer.toString("latin1", 0, (await readAside(fd, buffer, 0, buffer.length, null)).bytesRead);
  } finally {
    idleBuffers.push(buffer);
    closeSync(fd);
  }
}

/** Only `stat` is read up front. The rest is read when a decision asks for it, which for most processes is never. */
class ProcProcess implements Process {
  readonly start: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  readonly terminal: string | null;
  readonly threads: number;
  readonly ignoresHangup: boolean;
  #command: string | undefined;
  #owner: Owner | null | undefined;

  constructor(
    private readonly path: string,
    readonly pid: number,
    readonly name: string,
    stat: string[],
  ) {
    this.parent = Number(stat[1]);
    this.group = Number(stat[2]);
    this.session = Number(stat[3]);
    this.terminal = stat[4] === "0" ? null : String(stat[4]);
    this.threads = Number(stat[17]);
    this.start = Number(stat[19]) * TICK_MS;
    this.ignoresHangup = Number(stat[30]) % 2 === 1;
  }

  get command(): string {
    this.#command ??= this.short("cmdline").replaceAll("\0", " ").trim() || this.name;
    return this.#command;
  }

  get user(): number | null {
    const real = /^Uid:\s+(\d+)/m.exec(this.short("status"))?.[1];
    return real ? Number(real) : null;
  }

  get folder(): string | null {
    return unless(GONE_OR_PRIVATE, () => readlinkSync(`${this.path}/cwd`)) ?? null;
  }

  /** Takes over the owner from an earlier read of the same process. */
  remember(earlier: ProcProcess | undefined): void {
    if (earlier?.start === this.start) this.#owner = earlier.#owner;
  }

  get owner(): Owner | null {
    if (this.#owner === undefined) {
      const environment = unless(GONE_OR_PRIVATE, () => readFileSync(`${this.path}/environ`, "latin1"));
      this.#owner =
        parseName(MARKER_ENTRY.exec(environment ?? "")?.[1]) ??
        parseName(/^0::.*\/(torpor\.[^/\n]+)/m.exec(this.short("cgroup"))?.[1]);
    }
    return this.#owner;
  }

  private short(file: string): string {
    return unless(GONE_OR_PRIVATE, () => readShort(`${this.path}/${file}`)) ?? "";
  }
}

export class ProcSource implements Source {
  readonly memoryKind = "pss";
  readonly boot: string;
  /** The last whole table, less the newborn. Reading every environment anew would cost more than all the rest. */
  private settled = new Map<number, ProcProcess>();

  constructor(private readonly root = "/proc") {
    this.boot = readShort(`${root}/sys/kernel/random/boot_id`).trim();
  }

  async readAll(): Promise<Table> {
    const table = this.readListed(() => readdirSync(this.root).map(Number).filter(Number.isInteger));
    if (!table.has(process.pid)) throw new UnreadableTableError(`${this.root} doesn't list Torpor itself`);
    for (const each of table.values()) each.remember(this.settled.get(each.pid));
    const bornBy = this.now().at - SETTLING_MS;
    this.settled = new Map([...table].filter(([, each]) => each.start < bornBy));
    return table;
  }

  async read(pids: number[]): Promise<Table> {
    return this.readListed(() => pids);
  }

  /** Lists again if a process vanished before it was read, since it may have handed over to a successor. */
  readListed(list: () => number[]): Map<number, ProcProcess> {
    try {
      // With /proc unmounted, every process would look gone.
      readShort(`${this.root}/${process.pid}/stat`);
      const table = new Map<number, ProcProcess>();
      const tried = new Set<number>();
      for (let round = 0, vanished = true; vanished && round < RELISTS; round++) {
        vanished = false;
        for (const pid of list()) {
          if (tried.has(pid)) continue;
          tried.add(pid);
          const found = this.readOne(pid);
          if (found) table.set(pid, found);
          else vanished = true;
        }
      }
      return table;
    } catch (error) {
      throw new UnreadableTableError(error);
    }
  }

  /** The children of a process's first thread, on kernels that list them. */
  childrenOf({ pid }: Process): number[] {
    const listed = unless(GONE_OR_PRIVATE, () => readShort(`${this.root}/${pid}/task/${pid}/children`)) ?? "";
    // Each ends in a space, so a number that the read cut short is dropped.
    return listed.split(" ").slice(0, -1).map(Number);
  }

  private readOne(pid: number): ProcProcess | undefined {
    const path = `${this.root}/${pid}`;
    const text = unless(GONE_OR_PRIVATE, () => readShort(`${path}/stat`));
    if (!text) return undefined;
    const nameEnd = text.lastIndexOf(")");
    const stat = text.slice(nameEnd + 2).split(" ");
    // A process whose first thread has exited shows as a zombie while its other threads work on.
    if ((stat[0] === "Z" || stat[0] === "X") && Number(stat[17]) <= 1) return undefined;
    return new ProcProcess(path, pid, text.slice(text.indexOf("(") + 1, nameEnd), stat);
  }

  /** The kernel walks every page for this, so it is read off the event loop. */
  async memoryOf({ pid }: Process): Promise<Memory> {
    const rollup = await unlessAsync(GONE_OR_PRIVATE, readShortAside(`${this.root}/${pid}/smaps_rollup`));
    return { pssBytes: bytesOf(rollup ?? "", "Pss"), swapBytes: bytesOf(rollup ?? "", "SwapPss") };
  }

  now(): Moment {
    const at = Math.round(Number.parseFloat(readAgain(`${this.root}/uptime`)) * 1000);
    const lastPid = Number(readAgain(`${this.root}/loadavg`).split(" ")[4]) || null;
    return { at, slack: 5 * TICK_MS, lastPid, wall: Date.now() };
  }
}

/** A field of a /proc file that has lines like `Pss:  120 kB`. */
export function bytesOf(text: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0) * KiB;
}
