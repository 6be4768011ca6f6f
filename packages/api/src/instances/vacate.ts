import { quote } from "@torpor/core/address/quote";
import { isAnyOf } from "@torpor/db/any-of";
import { approvals } from "@torpor/db/schema/approvals";
import { type InstanceRow, instances } from "@torpor/db/schema/instances";
import { orders } from "@torpor/db/schema/orders";
import { and, eq, isNotNull, type SQL } from "drizzle-orm";
import type { Caller } from "../auth/caller.ts";
import { refused } from "../errors.ts";
import { brief } from "../events/brief.ts";
import { type Act, transact } from "../events/transact.ts";
import { reachableHosts } from "../hosts/reachable.ts";
import { type Issued, issueOrders, orderKey } from "../orders/issue.ts";
import { awaitDone } from "../orders/outcome.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { lockInstances } from "./find.ts";

export interface Vacancy {
  /** No host runs these, or will start them. */
  vacated: InstanceRow[];
  /** These may be running, and may have read any message that they were offered. */
  unconfirmed: InstanceRow[];
}

/**
 * Has some instances go cold and stay so, then runs `finish` in a transaction, where `lock` gives them as they
 * now are. If anything is refused or fails, they all carry on. Only `force` gets past a host that is away, a
 * side process or an open question.
 */
export async function whileVacated(
  plane: Plane,
  caller: Caller,
  { where, force, ...patience }: { where: SQL; force: boolean } & Patience,
  finish: (act: Act, lock: () => Promise<Vacancy>) => Promise<void>,
): Promise<void> {
  const issued = await transact(plane, caller, async (act) => {
    const placed = await lockInstances(act, and(where, isNotNull(instances.host)));
    const reachable = await reachableHosts(act.tx);
    const away = placed.find(({ host }) => !reachable.has(host));
    if (away && !force) {
      throw refused(
        `${away.address} may still be working on ${away.host}, which is unreachable. Wait for it, or use --force, which marks the messages that it was offered as interrupted.`,
      );
    }
    if (!force) await spareWork(act, placed);
    const addresses = placed.filter(({ host }) => reachable.has(host)).map(({ address }) => address);
    return issueOrders(act, addresses, { type: "vacate", force });
  });

  try {
    await awaitAll(plane, issued, patience);
    const isHeld = heldBy(issued);
    await transact(plane, caller, (act) =>
      finish(act, async () => {
        const rows = await lockInstances(act, where);
        // The fence may only now have found some.
        if (!force) await spareWork(act, rows);
        const isVacated = (row: InstanceRow): boolean => row.host === null || isHeld(row);
        return { vacated: rows.filter(isVacated), unconfirmed: rows.filter((row) => !isVacated(row)) };
      }),
    );
  } catch (error) {
    await resume(plane, caller, where, issued);
    throw error;
  }
}

/** Within one timeout for them all. Most of a large fleet is cold and done at once, so those are read together. */
async function awaitAll(plane: Plane, issued: Issued[], { timeoutMs = Infinity, signal }: Patience): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  let open = [...issued];
  for (let next = open.pop(); next; next = open.pop()) {
    await awaitDone(plane, next, { timeoutMs: Math.max(0, deadline - performance.now()), signal });
    const addresses = open.map(({ address }) => address);
    const rows = await plane.db
      .select({ address: orders.address, seq: orders.seq, outcome: orders.outcome })
      .from(orders)
      .where(and(isAnyOf(orders.address, addresses), eq(orders.type, "vacate")));
    const done = new Set(rows.filter(({ outcome }) => outcome?.result === "done").map(orderKey));
    open = open.filter((order) => !done.has(orderKey(order)));
  }
}

/** Lets instances start again, unless a later `vacate` has taken over from these. */
export function resume(plane: Plane, caller: Caller, where: SQL, issued: Issued[]): Promise<unknown> {
  return transact(plane, caller, async (act) => {
    const held = (await lockInstances(act, where)).filter(heldBy(issued));
    await issueOrders(
      act,
      held.map(({ address }) => address),
      { type: "resume" },
    );
  });
}

/** What outlives a suspension, so that the fence lets it pass, but would not outlive this. */
async function spareWork({ tx }: Act, rows: InstanceRow[]): Promise<void> {
  spareSideProcesses(rows);
  const addresses = rows.map(({ address }) => address);
  const [open] = await tx
    .select()
    .from(approvals)
    .where(and(isAnyOf(approvals.address, addresses), eq(approvals.status, "pending")))
    .limit(1);
  if (!open) return;
  const { id, address, question, createdAt } = open;
  const detail = brief(question.title);
  throw refused(
    `${address} waits for a person (${detail}), and that turn would be lost. Decide ${id} first, or add --force.`,
    [{ kind: "approval", detail, since: createdAt.toISOString() }],
  );
}

/** A host ends the side processes of an instance that leaves it, and one of them may be a three-day job. */
function spareSideProcesses(rows: InstanceRow[]): void {
  for (const { address, status } of rows) {
    const [first, ...others] = status?.sideProcesses ?? [];
    if (!first) continue;
    const named = `${first.pid}, ${quote(first.command)}${others.length > 0 ? `, and ${others.length} more` : ""}`;
    throw refused(
      `${address} has a side process (${named}) that would be ended. Wait, or end it with: torpor reap ${address}, or add --force.`,
    );
  }
}

function heldBy(issued: Issued[]): (row: InstanceRow) => boolean {
  const seqs = new Map(issued.map(({ address, seq }) => [address, seq]));
  return ({ address, vacateSeq }) => seqs.get(address) === vacateSeq;
}
