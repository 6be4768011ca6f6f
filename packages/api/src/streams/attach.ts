import type { Caller } from "../auth/caller.ts";
import { transact } from "../events/transact.ts";
import { ensureInstance } from "../instances/create.ts";
import { hostOf, isClosed } from "../instances/find.ts";
import { requireRunning } from "../instances/wake.ts";
import type { Plane } from "../plane.ts";
import { fromHost, type StreamItem } from "./from-host.ts";

type Attachment = { address: string } & (
  | { type: "hold" }
  | { type: "terminal"; shell: boolean; columns: number; rows: number }
);

/** An attachment is demand: it wakes the instance, and blocks its suspension for as long as it is open. */
export async function* attach(
  plane: Plane,
  caller: Caller,
  attachment: Attachment,
  signal?: AbortSignal,
): AsyncGenerator<StreamItem> {
  await requireRunning(plane, attachment.address);
  const instance = await ensureInstance(plane, caller, attachment.address);
  const { address } = instance;
  if (instance.closedAt) throw isClosed(address);
  const host = hostOf(instance);
  const shell = attachment.type === "terminal" && attachment.shell;
  await transact(plane, caller, async (act) => {
    const summary = `${caller.actor} ${shell ? "opened a shell beside" : "attached to"} ${address}`;
    act.record({ type: "instance.attached", address, host, summary, data: { shell } });
  });
  yield* fromHost(plane, host, { ...attachment, address, actor: caller.actor }, signal);
}
