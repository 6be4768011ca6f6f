import type { DriverReport } from "@torpor/core/lifecycle/driver";

/** What a shell reports for a death by SIGKILL and by SIGTERM. Those come from outside, and are no verdict. */
const KILLED = new Set([137, 143]);

/** A one-shot command's stdout is its answer, and its exit code the verdict. `null` if it was cut short. */
export function oneshotAnswer(seq: number, code: number | null, stdout: string, ending: string): DriverReport | null {
  if (code === null || KILLED.has(code)) return null;
  const output = stdout.endsWith("\n") ? stdout.slice(0, -1) : stdout;
  if (code === 0) return { type: "answered", seq, status: "answered", output, error: null };
  return { type: "answered", seq, status: "failed", output: output || null, error: ending };
}
