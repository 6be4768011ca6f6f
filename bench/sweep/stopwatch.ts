import type { Client } from "@torpor/client/router";
import type { Rig } from "../../e2e/rig/rig.ts";
import { median } from "../kit/sample.ts";

/** Calls things in an order that makes each do its real work, and leaves the fleet fit for the next story. */
export type Story = (watch: Stopwatch) => Promise<void>;

/** Collects the timings of one fleet by name. */
export class Stopwatch {
  private readonly samples = new Map<string, number[]>();
  /** The size of the last result under each name, as JSON. */
  readonly bytes = new Map<string, number>();

  constructor(readonly rig: Rig) {}

  async time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    this.samples.set(name, [...(this.samples.get(name) ?? []), performance.now() - start]);
    this.bytes.set(name, JSON.stringify(result)?.length ?? 0);
    return result;
  }

  /** The rig's client, which times each call under the name of its procedure. */
  get api(): Client {
    type Procedures = Record<string, Record<string, Record<string, (input: unknown) => Promise<unknown>>>>;
    const client = this.rig.api as unknown as Procedures;
    const level = (next: (name: string) => unknown): object => new Proxy({}, { get: (_, name) => next(String(name)) });
    return level((noun) =>
      level((verb) =>
        level(
          (kind) => (input: unknown) => this.time(`${noun}.${verb}`, async () => client[noun]?.[verb]?.[kind]?.(input)),
        ),
      ),
    ) as Client;
  }

  /** Runs a command, and returns what it printed. Paths, addresses and ids go in `rest`, which its name leaves out. */
  readonly run = (command: string, ...rest: string[]): Promise<string> =>
    this.time(`torpor ${command}`, async () => {
      const input = command === "attach" ? "hello\n" : "";
      const { status, stdout, stderr } = await this.rig.spawn([...command.split(" "), ...rest], { input }).ended;
      if (status !== 0) throw new Error(`torpor ${command} exited with ${status}: ${stderr}`);
      return stdout;
    });

  medians(): Map<string, number> {
    return new Map([...this.samples].map(([name, samples]) => [name, median(samples)]));
  }
}
