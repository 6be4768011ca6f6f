import type { Effect } from "@torpor/core/lifecycle/effects";
import { UnreadableTableError } from "../processes/source.ts";
import type { Host } from "./host.ts";
import type { Run } from "./run.ts";
import { keepTranscript } from "./transcript.ts";

/** The host's half of a fence: all that must be true, and on disk, before a safe stop. */
export async function flushRun(host: Host, run: Run, effect: Extract<Effect, { type: "flush" }>): Promise<void> {
  const { generation, fence, session, despiteJobs } = effect;
  const { address } = run.origin;
  const { enclosure } = run.progress;
  try {
    if (enclosure && run.dialogue?.driver.jobsFromProcesses && !despiteJobs) {
      const jobs = await host.processes.jobs(enclosure);
      if (jobs.length > 0) {
        return run.report({ type: "busy", fence, kind: "job", detail: jobs.map(({ label }) => label).join(", ") });
      }
    }
    await keepTranscript(host, run, session);
    const sideProcesses = await host.processes.sideProcesses(host.holdings.enclosures(address));
    await run.files?.catchUp();
    run.save();
    host.machine.observe(address, { type: "flushed", generation, fence, sideProcesses });
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof UnreadableTableError) run.report({ type: "busy", fence, kind: "unknown", detail: message });
    else run.report({ type: "flushFailed", fence, error: message });
  }
}
