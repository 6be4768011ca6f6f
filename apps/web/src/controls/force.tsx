import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { api } from "../live/connection.ts";
import { useInstance } from "../live/fleet.ts";
import { Dialog } from "../ui/dialog.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { counted, formatBytes } from "../words/quantities.ts";
import { type Blocker, BlockerList } from "./blockers.tsx";
import { forEachInstance } from "./each.ts";

export interface Refusal {
  address: string;
  blockers: Blocker[];
}

/** Says what blocks a teardown, and offers to force it. */
export function ForceDialog({ verb, refusals }: { verb: "suspend" | "restart"; refusals: Refusal[] }): ReactNode {
  const addresses = refusals.map(({ address }) => address);
  const several = addresses.length > 1;
  const [shown, more] = useFirstFew(refusals, 10);
  const force = (): Promise<boolean> =>
    forEachInstance(verb, addresses, (address) => api.instances[verb].mutate({ address, force: true }));
  return (
    <Dialog
      title={several ? `${counted(addresses.length, "instance")} are blocked` : `${addresses[0]} is blocked`}
      action={{ label: `Force ${verb}`, danger: true, run: force }}
    >
      {shown.map(({ address, blockers }) => (
        <div key={address} className="space-y-3">
          {several && <h3 className="border-t pt-3 font-medium">{address}</h3>}
          <BlockerList blockers={blockers} />
          <Casualties address={address} heading="Forcing it would end" />
        </div>
      ))}
      {more}
    </Dialog>
  );
}

/** All that would be lost if an instance's processes were ended now. */
export function Casualties({ address, heading }: { address: string; heading: string }): ReactNode {
  const instance = useInstance(address);
  const losses = instance ? describeLosses(instance) : [];
  if (losses.length === 0) return null;
  return (
    <div className="rounded-md border border-danger/25 bg-danger/5 p-3">
      <p className="font-medium">{heading}</p>
      <ul className="mt-1 list-disc pl-5 [overflow-wrap:anywhere]">
        {[...new Set(losses)].map((loss) => (
          <li key={loss}>{loss}</li>
        ))}
      </ul>
    </div>
  );
}

const LOSSES: Record<Blocker["kind"], (detail: string) => string> = {
  turn: () => "the turn in progress: its message is marked interrupted, and not sent again",
  job: (detail) => `the job ${detail}`,
  approval: (detail) => `the wait for a decision on “${detail}”`,
  attachment: (detail) => `the attachment (${detail})`,
  lease: (detail) => `the lease (${detail})`,
  unflushed: () => "whatever it has not saved yet",
  unknown: () => "any work that it has not reported",
};

function describeLosses({ state, processes, pssBytes, blockers, sideProcesses }: Instance): string[] {
  return [
    ...blockers.map(({ kind, detail }) => LOSSES[kind](safeLine(detail, 200))),
    ...(state === "cold"
      ? []
      : [
          processes > 0
            ? `its ${counted(processes, "process", "processes")} (${formatBytes(pssBytes)})`
            : "its processes",
        ]),
    ...sideProcesses.map(
      ({ pid, command, pssBytes }) =>
        `the side process ${safeLine(command, 200)} (pid ${pid}, ${formatBytes(pssBytes)})`,
    ),
  ];
}
