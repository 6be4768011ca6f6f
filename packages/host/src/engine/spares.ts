import { hash, randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Processes } from "../processes/processes.ts";
import { RunFiles } from "../runs/files.ts";
import type { RunFolder } from "../runs/folder.ts";
import { RunInput } from "../runs/input.ts";
import { supervisionScript } from "../runs/script.ts";
import { Wrapper } from "../runs/wrapper.ts";
import type { HostPaths } from "./paths.ts";

/** Spawning blocks the event loop for a moment, so it waits until the wake that took the spare is over. */
const REFILL_AFTER_MS = 20;

/** A wrapper that waits in its folder and its cgroup for something to run. */
export interface Spare {
  enclosure: Enclosure;
  folder: RunFolder;
  wrapper: Wrapper;
  /** Open already. Whoever takes the spare must close them, or its wrapper can't exit. */
  input: RunInput;
  files: RunFiles;
  /** The token of the run that it will be. */
  token: string;
  tokenHash: string;
}

/** Keeps a few wrappers ready, so that a wake costs one `exec`, and not a spawn from Node. */
export class Spares {
  readonly #waiting: Promise<Spare | null>[] = [];
  #timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly processes: Processes,
    private readonly paths: HostPaths,
    private count: number,
  ) {}

  /** One that is kept supervises already, so it is too late for it to start sidecars. */
  async take(withSidecars: boolean): Promise<Spare> {
    if (withSidecars) return this.#make(false);
    this.refill();
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      const spare = await next;
      if (spare && !spare.wrapper.exited && spare.folder.numbers("status")?.length === 0) return spare;
      if (spare) await this.discard(spare);
    }
    return this.#make(true);
  }

  /** Starts the sidecars, if any, and records who they and the agent are. */
  async supervise({ enclosure, wrapper }: Pick<Spare, "enclosure" | "wrapper">, script: string): Promise<void> {
    await wrapper.supervise(script);
    const [agent = 0, ...sidecars] = wrapper.pids;
    await this.processes.released(enclosure, agent, sidecars);
  }

  refill(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      // Whatever stops a spare being made stops a start too, and is reported there.
      while (this.#waiting.length < this.count) this.#waiting.push(this.#make(true).catch(() => null));
    }, REFILL_AFTER_MS).unref();
  }

  async close(): Promise<void> {
    this.count = 0;
    for (const spare of await Promise.all(this.#waiting.splice(0))) if (spare) await this.discard(spare);
  }

  async #make(supervising: boolean): Promise<Spare> {
    const enclosure = this.processes.enclose();
    const folder = this.paths.run(enclosure.id);
    let wrapper: Wrapper | undefined;
    let input: RunInput | undefined;
    try {
      folder.create();
      wrapper = await Wrapper.prepare(folder, this.processes.marker(enclosure), enclosure.cgroup);
      await this.processes.wrapped(enclosure, wrapper.pid);
      if (supervising) await this.supervise({ enclosure, wrapper }, supervisionScript([], folder.path));
      input = new RunInput(folder);
      const files = new RunFiles(folder);
      const token = `run_${randomBytes(24).toString("base64url")}`;
      return { enclosure, folder, wrapper, input, files, token, tokenHash: hash("sha256", token) };
    } catch (error) {
      await this.discard({ enclosure, folder, wrapper, input });
      throw error;
    }
  }

  async discard(spare: Pick<Spare, "enclosure" | "folder"> & Partial<Spare>): Promise<void> {
    const { enclosure, folder, wrapper, input, files } = spare;
    input?.close();
    files?.close();
    await wrapper?.dismiss();
    this.processes.release(enclosure);
    await rm(folder.path, { recursive: true, force: true });
  }
}
