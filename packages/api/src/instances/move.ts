import type { AgentSpec } from "@torpor/core/manifest/spec";
import type { Instance } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import { eq } from "drizzle-orm";
import type { z } from "zod";
import { currentAgent } from "../agents/known.ts";
import { nameInput } from "../agents/read.ts";
import type { Caller } from "../auth/caller.ts";
import { badRequest, refused } from "../errors.ts";
import { findHost, noSuchHost } from "../hosts/read.ts";
import type { Patience } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { chooseHost } from "./choose-host.ts";
import { findInstance } from "./find.ts";
import { keepHost } from "./place.ts";
import { rehome } from "./rehome.ts";
import { forcibleInput } from "./request.ts";
import { whileVacated } from "./vacate.ts";
import { readInstance } from "./view.ts";

export const moveInput = forcibleInput.extend({ to: nameInput.shape.name.optional() });

/** Places an instance anew. Its queued messages and leases follow it; its conversation and worktree stay behind. */
export async function moveInstance(
  plane: Plane,
  caller: Caller,
  input: z.infer<typeof moveInput> & Patience,
): Promise<Instance> {
  const { to, force = false } = input;
  const { address, agent, host: from, epoch } = await findInstance(plane, input.address);
  if (to === from) throw badRequest(`${address} is on ${to} already.`);
  const host = await requireHost(plane, (await currentAgent(plane, agent)).spec, to, from);

  await whileVacated(plane, caller, { ...input, where: eq(instances.address, address), force }, async (act, lock) => {
    if (!(await keepHost(act, host))) throw noSuchHost(host);
    const { vacated, unconfirmed } = await lock();
    const row = vacated[0] ?? (force ? unconfirmed[0] : undefined);
    if (row?.epoch !== epoch)
      throw refused(`${address} changed while it was being moved. Look again with: torpor show ${address}`);

    const moved = `${address} was moved ${from ? `from ${from} ` : ""}to ${host}`;
    await rehome(act, [row], { host, vacated: vacated.length > 0, why: `${moved}.` });
    const { session, workspace } = row;
    act.record({
      type: "instance.moved",
      address,
      host,
      summary: session ? `${moved}, leaving its session ${session} behind` : moved,
      data: { from, to: host, force, session, workspace },
    });
  });
  return readInstance(plane, address);
}

/** A host that can run the agent. One that a person names outranks `[placement]`. */
export async function requireHost(
  plane: Plane,
  spec: AgentSpec,
  named: string | undefined,
  leaving: string | null,
): Promise<string> {
  if (named !== undefined) await findHost(plane.db, named);
  const placement = named === undefined ? spec.placement : { host: named, labels: {} };
  const { host, unplaced } = await chooseHost(plane, { ...spec, placement }, leaving);
  if (host === null) throw refused(unplaced);
  return host;
}
