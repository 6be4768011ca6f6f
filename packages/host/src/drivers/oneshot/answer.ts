import type { DriverReport } from "@torpor/core/lifecycle/driver";
import { MAX_OUTPUT_BYTES, MiB } from "@torpor/core/limits";

/** What a shell reports for a death by SIGKILL and by SIGTERM. Those come from outside, and are no verdict. */
const KILLED = new Set([137, 143]);

/** A one-shot command's stdout is its answer, and its exit code the verdict. `null` if it was cut short. */
export function oneshotAnswer(seq: number, code: number | null, stdout: string, ending: string): DriverReport | null {
  if (code === null || KILLED.has(code)) return null;
  const output = stdout.endsWith("\n") ? stdout.slice(0, -1) : stdout;
  if (isTooBinary(output)) {
    const error = `Its output is binary, and as text would pass the limit of ${MAX_OUTPUT_BYTES / MiB} MiB. Write it to a file instead.`;
    return { type: "answered", seq, status: "failed", output: null, error };
  }
  if (code === 0) return { type: "answered", seq, status: "answered", output, error: null };
  return { type: "answered", seq, status: "failed", output: output || null, error: ending };
}

/** A control character takes six bytes of JSON, in the journal, on the link and in the database. */
function isTooBinary(output: string): boolean {
  const most = MAX_OUTPUT_BYTES / 6;
  if (output.length <= most) return false;
  let controls = 0;
  for (let at = 0; at < output.length && controls <= most; at++) {
    const code = output.charCodeAt(at);
    if (code < 32 && code !== 9 && code !== 10 && code !== 13) controls++;
  }
  return controls > most;
}
