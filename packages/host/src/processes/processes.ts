import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { SideProcess } from "@torpor/core/lifecycle/words";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { jobsOf } from "@torpor/core/reap/side";
import { find, type Identity } from "@torpor/core/reap/table";
import { findDelegatedCgroup, removeCgroup } from "../containment/cgroup.ts";
import { type Contain, containIn } from "../containment/contain.ts";
import { markerOf, nameOf } from "../containment/marker.ts";
import { Scanner } from "../containment/scanner.ts";
import { labelOf, listSideProcesses, type Measured, measure, weigh } from "../sampling/measure.ts";
import { type Reaped, type ReapRequest, reap } from "../teardown/reap.ts";
import { type Stopped, type StopRequest, stopRun } from "../teardown/stop.ts";
import { endOrphan, findEnclosures } from "../teardown/sweep.ts";
import { type Containment, openSource, wantedContainment } from "./open-source.ts";
import type { Source } from "./source.ts";

/** Uses the best containment that the machine offers, unless one is asked for. */
export async function openProcesses(
  homeId: string,
  wanted: Containment | null = wantedContainment(),
): Promise<Processes> {
  const cgroup = wanted === null || wanted === "cgroup" ? findDelegatedCgroup() : null;
  if (wanted === "cgroup" && !cgroup) {
    throw new Error(
      "No cgroup v2 is delegated to this process. Unset TORPOR_CONTAINMENT, or run: torpor service install",
    );
  }
  return new Processes(homeId, await openSource(wanted), cgroup);
}

/**
 * The processes of one home's runs. Methods update the `Enclosure` that they are given, and the caller journals it.
 * Whatever reads the process table throws if it can't, and that means "unknown", never "dead".
 */
export class Processes {
  readonly kind: Containment;
  readonly memoryKind: "pss" | "rss";
  private readonly scanner: Scanner;

  constructor(
    private readonly home: string,
    private readonly source: Source,
    private readonly ownCgroup: string | null,
  ) {
    this.scanner = new Scanner(source);
    this.memoryKind = source.memoryKind;
    this.kind = ownCgroup ? "cgroup" : source.memoryKind === "pss" ? "proc" : "ps";
  }

  /** A place for a run's processes. Its wrapper must start detached, carry `marker`, and join `cgroup` if that is set. */
  enclose(): Enclosure {
    const id = randomBytes(8).toString("hex");
    const cgroup = this.ownCgroup && join(this.ownCgroup, nameOf({ home: this.home, id }));
    if (cgroup) mkdirSync(cgroup);
    return this.blank(id, cgroup);
  }

  /** Sidecars get a marker of their own, which tells their daemons from side processes. */
  marker(enclosure: Enclosure, { sidecar }: { sidecar: boolean } = { sidecar: false }): Record<string, string> {
    return markerOf(enclosure, sidecar);
  }

  contain(enclosure: Enclosure): Contain {
    return containIn(enclosure);
  }

  async wrapped(enclosure: Enclosure, pid: number): Promise<void> {
    enclosure.wrapper = (await this.identify([pid]))[0] ?? null;
    this.scanner.watched.add(enclosure);
  }

  /** Records the agent and the sidecars that the wrapper has started. */
  async released(enclosure: Enclosure, agent: number, sidecars: number[]): Promise<void> {
    const [first, ...rest] = await this.identify([agent, ...sidecars], enclosure.wrapper?.pid);
    enclosure.agent = first ?? null;
    enclosure.sidecars = rest;
  }

  /** Whatever was born before now is the harness's own, and never a side process. */
  ready(enclosure: Enclosure, { oneshot }: { oneshot: boolean } = { oneshot: false }): void {
    enclosure.ready ??= this.source.now();
    enclosure.oneshot = oneshot;
  }

  turnBegan(enclosure: Enclosure): void {
    enclosure.lastTurn = this.source.now();
    enclosure.firstTurn ??= enclosure.lastTurn;
  }

  /** The ids of those enclosures whose wrapper lives. */
  async living(enclosures: Enclosure[]): Promise<Set<string>> {
    const thisBoot = enclosures.filter(({ boot }) => boot === this.source.boot);
    const table = await this.source.read(thisBoot.flatMap(({ wrapper }) => wrapper?.pid ?? []));
    const living = thisBoot.filter(({ wrapper }) => find(table, wrapper));
    for (const enclosure of living) this.scanner.watched.add(enclosure);
    return new Set(living.map(({ id }) => id));
  }

  async alive(enclosure: Enclosure): Promise<boolean> {
    return (await this.living([enclosure])).size > 0;
  }

  async sideProcesses(enclosures: Enclosure[]): Promise<SideProcess[]> {
    const side = (await this.scanner.scanAll(enclosures)).flatMap((scan) => [...scan.side.values()]);
    return listSideProcesses(this.source, await weigh(this.source, side));
  }

  /** By enclosure id. */
  async measure(enclosures: Enclosure[]): Promise<Map<string, Measured>> {
    const measured = new Map<string, Measured>();
    for (const scan of await this.scanner.scanAll(enclosures)) {
      measured.set(scan.enclosure.id, await measure(this.source, scan));
    }
    return measured;
  }

  /** The living descendants that appeared during a turn. */
  async jobs(enclosure: Enclosure): Promise<{ id: string; label: string }[]> {
    const jobs = jobsOf(enclosure, await this.scanner.scan(enclosure));
    return jobs.map((each) => ({ id: `${each.pid}/${each.start}`, label: labelOf(each) }));
  }

  stop(enclosure: Enclosure, request: StopRequest): Promise<Stopped> {
    return stopRun(this.scanner, enclosure, request);
  }

  reap(enclosures: Enclosure[], request: ReapRequest): Promise<Reaped> {
    return reap(this.scanner, enclosures, request);
  }

  /** Gives up an enclosure whose last side process has gone. False if the kernel says that one is left after all. */
  release({ cgroup }: Enclosure): boolean {
    return cgroup === null || removeCgroup(cgroup);
  }

  /** Ends what this home started and `known` doesn't account for. Call it before enclosing anything new. */
  async sweep(known: Enclosure[]): Promise<void> {
    const found = await findEnclosures(this.scanner, this.home, this.ownCgroup);
    for (const { id } of known) found.delete(id);
    await Promise.all([...found].map(([id, cgroup]) => endOrphan(this.scanner, this.blank(id, cgroup))));
  }

  /** One that has already exited, or is not `parent`'s child, gets a start time that no process has. */
  private async identify(pids: number[], parent?: number): Promise<Identity[]> {
    const table = await this.source.read(pids);
    return pids.map((pid) => {
      const found = table.get(pid);
      return { pid, start: found && found.parent === (parent ?? found.parent) ? found.start : -1 };
    });
  }

  private blank(id: string, cgroup: string | null): Enclosure {
    return {
      id,
      home: this.home,
      boot: this.source.boot,
      cgroup,
      wrapper: null,
      agent: null,
      sidecars: [],
      ready: null,
      oneshot: false,
      firstTurn: null,
      lastTurn: null,
      runtime: [],
      side: [],
      phase: "running",
      freed: null,
    };
  }
}
