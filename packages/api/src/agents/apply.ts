import { isDeepStrictEqual } from "node:util";
import { DEFAULT_KEY } from "@torpor/core/address/key";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { nextStamp } from "@torpor/core/placement/stamp";
import { type AgentRow, agents, removedAgents } from "@torpor/db/schema/agents";
import { instances } from "@torpor/db/schema/instances";
import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { z } from "zod";
import type { Caller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { insertInstance } from "../instances/create.ts";
import { placeWaiting } from "../instances/place.ts";
import type { Plane } from "../plane.ts";
import { overrideWarnings } from "../rollouts/policies.ts";
import { declareSchedules } from "../schedules/declare.ts";
import { withholdSecrets } from "../sources/secret-names.ts";

export const applyInput = z.object({
  path: z.string().max(4096),
  source: z.string(),
  timezone: z.string().max(100),
  /** Retires its runs even if the manifest is the same, since a script may have changed. */
  reload: z.boolean().optional(),
});

type ApplyInput = z.infer<typeof applyInput>;

export interface Applied {
  name: string;
  change: "created" | "updated" | "unchanged";
  warnings: string[];
}

export async function applyManifest(plane: Plane, caller: Caller, input: ApplyInput): Promise<Applied> {
  const { parseManifest } = await import("@torpor/core/manifest/parse");
  const { spec, warnings } = parseManifest(input);
  const applied = await applySpec(plane, caller, { ...input, spec });
  return { ...applied, warnings: [...warnings, ...applied.warnings] };
}

/** Declares an agent. One without a key has its instance from this moment. */
export async function applySpec(
  plane: Plane,
  caller: Caller,
  input: ApplyInput & { spec: AgentSpec },
): Promise<Applied> {
  const { name, key } = input.spec;
  await withholdSecrets(plane, input.spec);
  const applied = await transact(plane, caller, async (act): Promise<Applied> => {
    // A new agent has no row to lock yet.
    await act.tx.execute(sql`select pg_advisory_xact_lock(hashtext('torpor.apply'), hashtext(${name}))`);
    const [before] = await act.tx.select().from(agents).where(eq(agents.name, name)).for("no key update");
    const same = before?.source === input.source && before.path === input.path && isSame(before.spec, input.spec);
    const change = before ? (same ? "unchanged" : "updated") : "created";
    if (!same || input.reload) await save(act, input, before);
    if (key === null) await insertInstance(act, { agent: name, key: DEFAULT_KEY });
    return { name, change, warnings: before ? await surprises(act, before, input) : [] };
  });
  await placeWaiting(plane, eq(instances.agent, name));
  return applied;
}

async function save(act: Act, input: ApplyInput & { spec: AgentSpec }, before: AgentRow | undefined): Promise<void> {
  const { spec, path, source, timezone, reload = false } = input;
  const { name } = spec;
  const [removed] = await act.tx.select().from(removedAgents).where(eq(removedAgents.name, name));
  const revision = nextStamp(before?.revision ?? removed?.stamp ?? 0, act.now);
  const keepsRuns = before !== undefined && !reload && isSame(launchOf(before.spec), launchOf(spec));
  const config = keepsRuns ? before.config : revision;
  const row = { name, path, source, timezone, spec, revision, config, appliedAt: new Date(act.now) };
  await act.tx.insert(agents).values(row).onConflictDoUpdate({ target: agents.name, set: row });
  await declareSchedules(act.tx, spec, act.now);

  act.agents.add(name);
  act.lists.add("agents").add("schedules");
  act.record({
    type: reload ? "agent.reloaded" : "agent.applied",
    agent: name,
    summary: `${name} was ${reload ? "reloaded" : before ? "updated" : "declared"} from ${path}`,
    data: { path, retiresRuns: before !== undefined && !keepsRuns },
  });
}

/** All that a run is started with. The rest of a spec takes effect without a new one. */
function launchOf({
  description,
  labels,
  policy,
  gateway,
  placement,
  schedules,
  notifiers,
  ...launch
}: AgentSpec): object {
  return { ...launch, oneshot: policy.residency === "oneshot" };
}

/** Whatever will not follow the manifest, or that its author may not have meant. */
async function surprises(
  { tx }: Act,
  before: AgentRow,
  { spec, path }: ApplyInput & { spec: AgentSpec },
): Promise<string[]> {
  const { name, placement } = spec;
  const warnings =
    before.path === path ? [] : [`${name} was declared by ${before.path}, and is now declared by ${path}.`];
  warnings.push(...(await overrideWarnings(tx, name)));
  if (before.spec.key !== null && before.spec.key !== spec.key) {
    const keyed = and(eq(instances.agent, name), ne(instances.key, DEFAULT_KEY), isNull(instances.closedAt));
    if ((await tx.$count(instances, keyed)) > 0) {
      warnings.push(
        `The instances that the old key of ${name} made stay, with their conversations. To end one: torpor close ADDRESS`,
      );
    }
  }
  if (!isSame(before.spec.placement, placement)) {
    const elsewhere = and(eq(instances.agent, name), ne(instances.host, placement.host ?? ""));
    if ((await tx.$count(instances, elsewhere)) > 0) {
      warnings.push(`Instances of ${name} stay on the hosts that they have. To place one anew: torpor move ADDRESS`);
    }
  }
  return warnings;
}

/** As they would be stored: a parser's tables and the database's differ in their prototypes. */
const isSame = (stored: object, given: object): boolean => isDeepStrictEqual(stored, JSON.parse(JSON.stringify(given)));
