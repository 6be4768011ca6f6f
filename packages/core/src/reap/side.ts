import { bornAfter, type Enclosure } from "./enclosure.ts";
import { familyOf } from "./members.ts";
import { servesEveryone, sharedDaemonOf } from "./programs.ts";
import { find, findAll, type Process, type Table, tableOf, withDescendants } from "./table.ts";

/** A run's processes by role. `runtime` includes the sidecars, but not the wrapper. */
export interface Roles {
  wrapper: Process | undefined;
  runtime: Table;
  sidecars: Table;
  side: Table;
}

/** Tells what needs the harness from what was left to live by itself. */
export function assignRoles(enclosure: Enclosure, members: Table): Roles {
  if (enclosure.phase === "ended")
    return { wrapper: undefined, runtime: new Map(), sidecars: new Map(), side: members };
  const wrapper = find(members, enclosure.wrapper);
  const agent = find(members, enclosure.agent);
  const sidecars = sidecarsOf(enclosure, members);
  const livesByItself = evidenceFor(enclosure, members);
  const mayBeSide = (each: Process): boolean => each !== wrapper && each !== agent && !sidecars.has(each.pid);
  const roots = [...members.values()].filter((each) => each.parent !== wrapper?.pid && livesByItself(each));
  const side = withDescendants(members, [...findAll(members, enclosure.side), ...roots], mayBeSide);
  const runtime = tableOf([...members.values()].filter((each) => each !== wrapper && !side.has(each.pid)));
  return { wrapper, runtime, sidecars, side };
}

function sidecarsOf(enclosure: Enclosure, members: Table): Table {
  if (enclosure.sidecars.length === 0) return new Map();
  const roots = [
    ...findAll(members, enclosure.sidecars),
    ...[...members.values()].filter((each) => each.owner?.sidecar),
  ];
  return withDescendants(members, roots);
}

function evidenceFor(enclosure: Enclosure, members: Table): (each: Process) => boolean {
  const { ready, oneshot, phase } = enclosure;
  const reparented = (each: Process): boolean => !members.has(each.parent);
  // A person may be working through it, whenever it was started. The run's own tmux server leads no group.
  const isPublic = (each: Process): boolean => reparented(each) && each.group === each.pid && servesEveryone(each);
  if (!ready) return isPublic;

  const late = (each: Process): boolean => oneshot || bornAfter(each, ready);
  // Ignoring is inherited, so it says something only about the process where it begins.
  const choseNohup = (each: Process): boolean => each.ignoresHangup && !members.get(each.parent)?.ignoresHangup;
  if (phase === "running" && (oneshot || find(members, enclosure.agent))) {
    return (each) => isPublic(each) || (late(each) && (reparented(each) || choseNohup(each)));
  }

  // With the agent gone, all its children are reparented. The last scan stands, and newcomers need better evidence.
  const scanned = tableOf(findAll(members, enclosure.runtime));
  const agentsFamily = enclosure.wrapper?.pid;
  const sideFamilies = new Set(findAll(members, enclosure.side).map(familyOf));
  for (const each of scanned.values()) sideFamilies.delete(familyOf(each));
  const ofSideFamily = (each: Process): boolean => familyOf(each) !== agentsFamily && sideFamilies.has(familyOf(each));
  return (each) =>
    isPublic(each) ||
    (late(each) && !scanned.has(each.pid) && (choseNohup(each) || ofSideFamily(each) || sharedDaemonOf(each) !== null));
}

/** What appeared during a turn and still needs the harness, for one that can't list its own jobs. */
export function jobsOf({ firstTurn }: Enclosure, { runtime, sidecars }: Roles): Process[] {
  if (!firstTurn) return [];
  const born = tableOf([...runtime.values()].filter((each) => !sidecars.has(each.pid) && bornAfter(each, firstTurn)));
  return [...born.values()].filter((each) => !born.has(each.parent));
}
