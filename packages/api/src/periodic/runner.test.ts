import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Periodic } from "./runner.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("work runs only while this server leads, and is told to stop when it no longer does", async () => {
  const periodic = new Periodic(() => {});
  const signals = [];
  const job = periodic.every("poll", 1000, (signal) => {
    signals.push(signal);
    return new Promise((resolve) => signal.addEventListener("abort", resolve));
  });
  await vi.advanceTimersByTimeAsync(5000);
  expect(signals).toEqual([]);

  periodic.setLeading(true);
  await vi.advanceTimersByTimeAsync(5000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);

  periodic.setLeading(false);
  await vi.advanceTimersByTimeAsync(5000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  await job.stop();
});

test("work that fails is reported and tried again, and work can ask to run sooner", async () => {
  const failures = [];
  const periodic = new Periodic((job) => failures.push(job));
  periodic.setLeading(true);
  const work = vi.fn().mockRejectedValueOnce(new Error("no")).mockResolvedValueOnce(100).mockResolvedValue(undefined);
  const job = periodic.every("prune", 2 ** 30, work);

  await vi.advanceTimersByTimeAsync(60_000);
  expect(failures).toEqual(["prune"]);
  expect(work).toHaveBeenCalledTimes(3);

  job.nudge();
  await vi.advanceTimersByTimeAsync(0);
  expect(work).toHaveBeenCalledTimes(4);
  await job.stop();
});
