import { AddressError } from "@torpor/core/address/address";
import { MAX_DELEGATIONS, MAX_HOPS } from "@torpor/core/gateway/admit";
import { KiB } from "@torpor/core/limits";
import { query } from "@torpor/db/query";
import type { MessageRow } from "@torpor/db/schema/messages";
import { currentAgent } from "../agents/known.ts";
import { type RunCaller, systemCaller } from "../auth/caller.ts";
import { ApiError, forbidden } from "../errors.ts";
import { transact } from "../events/transact.ts";
import type { Plane } from "../plane.ts";
import { chatOf } from "../telegram/chat-of.ts";
import { markFollowed, unfollowed } from "./follow.ts";
import { type SendInput, sendMessage } from "./send.ts";

/** Even if each character takes six bytes of JSON, a result stays within the limit of a payload. */
const RESULT_LENGTH = 160 * KiB;

/**
 * The message that an instance is working on. The host's word on that may still be on its way, so this is the
 * deepest of its unfinished messages, or failing those its latest.
 */
const CAUSE = `
  with cause as (
    (select hops, coalesce(origin, id) as origin from messages
      where address = $1 and ended_at is null order by hops desc, seq limit 1)
    union all
    (select hops, coalesce(origin, id) from messages where address = $1 order by position desc limit 1)
    limit 1
  )
  select hops, origin, (
    select count(*)::integer from messages where origin = cause.origin and source <> 'delegation'
  ) as delegations from cause`;

/** Checks that a run may message an agent. Unless it waits, the result will come back to it as a message. */
export async function delegationBy(
  plane: Plane,
  { agent, address }: RunCaller,
  delegate: string,
  { wait }: SendInput,
): Promise<Pick<SendInput, "replyTo" | "follower" | "hops" | "origin">> {
  if (!(await currentAgent(plane, agent)).spec.delegates.includes(delegate)) {
    throw forbidden(`${agent} may not message ${delegate}. Add it to agent.delegates in the manifest of ${agent}.`);
  }
  const [cause] = await query<{ hops: number; origin: string; delegations: number }>(plane.db, CAUSE, [address]);
  const { hops = 0, origin = null, delegations = 0 } = cause ?? {};
  if (hops >= MAX_HOPS) throw overDelegated(`${MAX_HOPS} times in a row`);
  if (delegations >= MAX_DELEGATIONS) throw overDelegated(`${MAX_DELEGATIONS} times in all`);
  return { replyTo: address, follower: wait ? null : "delegation", hops: hops + 1, origin };
}

function overDelegated(times: string): Error {
  return forbidden(`This work has been delegated ${times}, which is the limit. Finish it here, or ask a person.`);
}

/** Sends each delegator the results that it is owed, once. Returns 0, to be run again at once, if there may be more. */
export async function returnResults(plane: Plane): Promise<number | undefined> {
  const ended = await unfollowed(plane.db, "delegation");
  for (const assignment of ended) {
    await sendResult(plane, assignment).catch((error) => giveUp(plane, assignment, error));
    await markFollowed(plane.db, assignment);
  }
  return ended.length > 0 ? 0 : undefined;
}

async function sendResult(
  plane: Plane,
  { id, seq, address, replyTo, status, output, error, hops, origin }: MessageRow,
): Promise<unknown> {
  const words = (status === "answered" ? output : (error ?? output)) ?? "";
  const truncated = words.length > RESULT_LENGTH;
  const heading = status === "answered" ? `${address} answered ${id}` : `${id}, sent to ${address}, ended as ${status}`;
  const text = `${heading}:\n${words.slice(0, RESULT_LENGTH)}${truncated ? "\n(cut short)" : ""}`;
  return sendMessage(plane, systemCaller("delegation", address), {
    ...(await chatOf(plane, replyTo ?? "")),
    address: replyTo ?? "",
    payload: { text, delegation: { message: id, address, status, truncated } },
    id: `${id}/${seq}`,
    hops,
    origin,
    exempt: true,
  });
}

/** A delegator that was closed or removed will never take its result. Any other failure is tried again. */
async function giveUp(plane: Plane, { id, address, replyTo }: MessageRow, error: unknown): Promise<void> {
  const final =
    error instanceof AddressError || (error instanceof ApiError && ["NOT_FOUND", "CONFLICT"].includes(error.code));
  if (!final) throw error;
  await transact(plane, systemCaller(), async (act) => {
    const summary = `The result of ${id} could not go back to ${replyTo}: ${error.message}`;
    act.record({ type: "delegation.dropped", address, summary, data: { id } });
  });
}
