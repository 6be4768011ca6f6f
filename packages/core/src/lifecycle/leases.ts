import { type Draft, record } from "./draft.ts";
import type { Instance } from "./instance.ts";

type Lease = Instance["leases"][number];

export function takeLease(draft: Draft, { id, label, expiresAt }: Omit<Lease, "since">): void {
  const { instance, now } = draft;
  const held = instance.leases.find((lease) => lease.id === id);
  const why = held ? null : refusal(draft);
  if (why) {
    record(draft, { type: "lease", id, status: "ended", expiresAt, why });
    return;
  }
  const others = instance.leases.filter((lease) => lease !== held);
  instance.leases = [...others, { id, label, expiresAt, since: held?.since ?? now.wall }];
  record(draft, { type: "lease", id, status: "held", expiresAt, why: null });
}

function refusal({ instance, agent, policy }: Draft): string | null {
  if (agent.desired === "paused") return `${instance.agent} is paused`;
  if (instance.standing === "closed") return `${instance.address} is closed`;
  return policy.residency === "oneshot" ? `${instance.agent} is one-shot, so it has no process to keep live` : null;
}

export function endLeases(draft: Draft, why: string, which: (lease: Lease) => boolean = () => true): void {
  const { instance } = draft;
  if (!instance.leases.some(which)) return;
  for (const { id, expiresAt } of instance.leases.filter(which)) {
    record(draft, { type: "lease", id, status: "ended", expiresAt, why });
  }
  instance.leases = instance.leases.filter((lease) => !which(lease));
}
