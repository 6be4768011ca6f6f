import { median } from "../kit/sample.ts";

/** Collects timings by name while a story runs. */
export class Stopwatch {
  private readonly samples = new Map<string, number[]>();
  /** The size of the last result under each name, as JSON. */
  readonly bytes = new Map<string, number>();

  async time<T>(name: string, work: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await work();
    this.samples.set(name, [...(this.samples.get(name) ?? []), performance.now() - start]);
    this.bytes.set(name, JSON.stringify(result)?.length ?? 0);
    return result;
  }

  medians(): Map<string, number> {
    return new Map([...this.samples].map(([name, samples]) => [name, median(samples)]));
  }
}
