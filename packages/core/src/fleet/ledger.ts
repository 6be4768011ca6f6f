import type { Instance } from "../lifecycle/instance.ts";
import { GiB, MiB } from "../limits.ts";
import type { HostMemory, Sample } from "../link/frames.ts";

/** The share of time stalled on memory at which a host sheds an instance per sample. */
const STALL_PERCENT: number = 10;
/** With more than this share available, a stall is some cgroup's own limit or busy CPUs, and shedding can't help. */
const STALL_AVAILABLE: number = 0.25;

/** The host's memory as last sampled, corrected for the runs that have begun and ended since. */
export class Ledger {
  #memory: HostMemory | null = null;
  #samples = new Map<string, Sample>();
  #runtimeBytes = 0;
  #sideBytes = 0;
  #stalled = false;
  /** The last size seen of each agent's instances, for those that have never run. */
  readonly #typical = new Map<string, number>();

  measure(memory: HostMemory, samples: Sample[]): void {
    this.#memory = memory;
    this.#samples = new Map(samples.map((sample) => [sample.address, sample]));
    this.#runtimeBytes = sum(samples);
    this.#sideBytes = sum(samples.flatMap(({ sideProcesses }) => sideProcesses));
    this.#stalled =
      (memory.stallPercent ?? 0) >= STALL_PERCENT && memory.availableBytes < memory.totalBytes * STALL_AVAILABLE;
  }

  /** What the instance holds, or is expected to. Memory is reserved from admission on. */
  bytesOf(instance: Instance): number {
    const expected = instance.lastBytes ?? this.#typical.get(instance.agent) ?? 0;
    const sample = this.#samples.get(instance.address);
    if (instance.runs.length === 0 || sample?.generation !== instance.generation) return expected;
    if (instance.state === "starting") return Math.max(expected, sample.pssBytes);
    if (sample.pssBytes > 0) this.#typical.set(instance.agent, sample.pssBytes);
    return sample.pssBytes;
  }

  /** How much more may be started, given all that have a run. Below zero, the host is short. */
  room(warm: Instance[]): number {
    if (!this.#memory) return Number.POSITIVE_INFINITY;
    const { totalBytes, availableBytes, budgetBytes } = this.#memory;
    const held = warm.reduce((total, instance) => total + this.bytesOf(instance), 0);
    const reserve = Math.min(2 * GiB, Math.max(128 * MiB, totalBytes * 0.08));
    const onHost = availableBytes + this.#runtimeBytes - held - reserve;
    return Math.min(onHost, (budgetBytes ?? Number.POSITIVE_INFINITY) - held - this.#sideBytes);
  }

  /** True once for each sample in which the host was stalling. */
  takeStall(): boolean {
    const stalled = this.#stalled;
    this.#stalled = false;
    return stalled;
  }
}

function sum(sized: { pssBytes: number }[]): number {
  return sized.reduce((total, { pssBytes }) => total + pssBytes, 0);
}
