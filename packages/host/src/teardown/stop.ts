import type { SideProcessFate } from "@torpor/core/lifecycle/effects";
import type { Footprint, SideProcess } from "@torpor/core/lifecycle/words";
import type { Enclosure, Moment } from "@torpor/core/reap/enclosure";
import { doomedBy, type Fate } from "@torpor/core/reap/fate";
import { findAll, type Process } from "@torpor/core/reap/table";
import { seconds } from "@torpor/core/time";
import type { Scan, Scanner } from "../containment/scanner.ts";
import { footprintOf, listSideProcesses, weigh } from "../sampling/measure.ts";
import { crush, crushUnseen } from "./crush.ts";
import { kill, type Quarry, terminate, untilGone } from "./terminate.ts";

/** Harnesses leave within some 50 ms of EOF, and more cleanly than on a signal. */
const EOF_PATIENCE_MS = 200;
/** The wrapper has yet to record the exit status, and what the agent left unread. */
const WRAPPER_PATIENCE_MS = seconds(2);

export interface StopRequest {
  sideProcesses: SideProcessFate;
  /** Closes the agent's stdin. Left out for a wrapper that never ran anything, which is simply killed. */
  eof?: () => void | Promise<void>;
  /** The agent is at work, so it would only go on working while it was given time to leave. */
  busy?: boolean;
}

export interface Stopped {
  freed: Footprint;
  /** What this run leaves behind. */
  sideProcesses: SideProcess[];
}

/** Measures, ends and verifies a run's runtime, whether or not its root still lives. Safe to repeat. */
export async function stopRun(scanner: Scanner, enclosure: Enclosure, request: StopRequest): Promise<Stopped> {
  const { source } = scanner;
  const fate = fateOf(request.sideProcesses, enclosure, scanner);
  const first = await scanner.scan(enclosure);
  const doomed = (scan: Scan): Process[] => doomedBy(fate, scan, process.getuid?.() ?? 0);
  const withWrapper = (scan: Scan): Process[] => [...doomed(scan), ...(scan.wrapper ? [scan.wrapper] : [])];
  enclosure.freed ??= footprintOf(await weigh(source, withWrapper(first)));
  if (enclosure.phase === "running") enclosure.phase = "stopping";

  let last = first;
  const quarryOf = (choose: (scan: Scan) => Process[]): Quarry => ({
    async find() {
      last = await scanner.scan(enclosure);
      return choose(last);
    },
    crush: () => crush(scanner, enclosure, choose),
  });

  if (request.eof) {
    await request.eof();
    if (!request.busy && !enclosure.oneshot) {
      await untilGone(source, findAll(first.members, [enclosure.agent]), EOF_PATIENCE_MS);
    }
    // The wrapper's other children do its last bit of work, and go with it.
    const started = new Set([enclosure.agent, ...enclosure.sidecars].map((each) => each?.pid));
    const doesWrappersWork = (each: Process): boolean =>
      enclosure.agent !== null && each.parent === first.wrapper?.pid && !started.has(each.pid);
    await terminate(
      source,
      quarryOf((scan) => doomed(scan).filter((each) => !doesWrappersWork(each))),
    );
    await untilGone(source, last.wrapper ? [last.wrapper] : [], WRAPPER_PATIENCE_MS);
  }
  await kill(source, quarryOf(withWrapper));

  if (last.members.size === 0) await crushUnseen(scanner, enclosure);
  enclosure.phase = "ended";
  scanner.watched.delete(enclosure);
  return { freed: enclosure.freed, sideProcesses: listSideProcesses(source, await weigh(source, last.side.values())) };
}

function fateOf(fate: SideProcessFate, { lastTurn, oneshot }: Enclosure, { source }: Scanner): Fate {
  if (typeof fate === "string") return fate;
  // Such a run has only the one request.
  if (oneshot) return "end";
  // The mark that was taken at delivery is exact, where the wall clock is too coarse to order two births.
  if (lastTurn && lastTurn.wall >= fate.endBornSince) return { endBornAfter: lastTurn };
  const now = source.now();
  const at = now.at - (now.wall - fate.endBornSince);
  return { endBornAfter: { ...now, at, lastPid: null } satisfies Moment };
}
