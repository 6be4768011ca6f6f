import type { Effect } from "@torpor/core/lifecycle/effects";
import { unless } from "../processes/errno.ts";
import { wasUnreadFrom } from "../runs/input.ts";
import type { Stopped } from "../teardown/stop.ts";
import type { Host } from "./host.ts";
import { removeRunFolder } from "./leftovers.ts";
import type { Run } from "./run.ts";
import { keepTranscript } from "./transcript.ts";

type Stop = Extract<Effect, { type: "stop" }>;

const NOTHING: Stopped = { freed: { processes: 0, threads: 0, pssBytes: 0, swapBytes: 0 }, sideProcesses: [] };

/** Ends in `stopped` or `stopFailed`. */
export function stopRun(host: Host, run: Run, effect: Stop): Promise<void> {
  const { address, generation } = run.origin;
  run.stopping.abort();
  run.work = run.work
    .then(() => (host.holdings.run(address, generation) === run ? stop(host, run, effect) : undefined))
    .catch((error) => {
      run.save();
      host.machine.observe(address, { type: "stopFailed", generation, error: (error as Error).message });
    });
  return run.work;
}

async function stop(host: Host, run: Run, { sideProcesses: fate, session }: Stop): Promise<void> {
  const { address, generation, released } = run.origin;
  const { enclosure } = run.progress;
  run.dialogue?.close();
  await run.wrapper?.dismiss();
  const eof = released ? () => endInput(host, run) : undefined;
  // A harness uses the time to record that its turn was cut off.
  const busy = run.origin.spec.driver === "command" && run.progress.request !== null;
  const { freed, sideProcesses } = enclosure
    ? await host.processes.stop(enclosure, { sideProcesses: fate, eof, busy })
    : NOTHING;
  await run.files?.finish();
  // After a fence it is kept already. After a crash, a copy is better than none, but can't be insisted on.
  await keepTranscript(host, run, session).catch((error) => host.logs.remark(address, [`${error.message}`]));
  const earlier = await host.processes.sideProcesses(host.holdings.leftoversOf(address).map((left) => left.enclosure));

  const stderr = run.files?.stderr.ending() ?? "";
  const unread = provablyUnread(host, run);
  run.close();
  host.holdings.remove(run);
  if (enclosure && sideProcesses.length > 0) host.holdings.keep({ address, enclosure, sideProcesses });
  else if (enclosure) removeRunFolder(host, enclosure);
  host.machine.observe(address, {
    type: "stopped",
    generation,
    freed,
    unread,
    stderr,
    sideProcesses: [...earlier, ...sideProcesses],
  });
  host.sampler.soon();
}

/** The wrapper holds the last write end of the agent's stdin, and closes it on this signal. */
async function endInput(host: Host, run: Run): Promise<void> {
  const { enclosure } = run.progress;
  // What the stop has measured by now is what its receipt says, also if another agentd has to finish it.
  run.save();
  const wrapper = enclosure?.wrapper;
  if (wrapper && (await host.processes.alive(enclosure))) unless(["ESRCH"], () => process.kill(wrapper.pid, "SIGUSR1"));
}

function provablyUnread(host: Host, { origin, progress, folder }: Run): boolean {
  if (origin.bootId !== host.bootId) return false;
  if (origin.oneshotSeq !== null) {
    return !origin.released || folder?.numbers("pid")?.length === 0;
  }
  if (progress.request === null) return true;
  return progress.request.start !== null && folder !== null && wasUnreadFrom(folder, progress.request.start);
}
