import { hash, randomUUID } from "node:crypto";
import { routeMessage } from "@torpor/core/address/route";
import type { Arrival } from "@torpor/core/gateway/admit";
import { compactJson, withField } from "@torpor/core/gateway/payload";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "@torpor/core/limits";
import type { Gateway } from "@torpor/core/manifest/spec";
import type { MessageRow } from "@torpor/db/schema/messages";
import type { KnownAgent } from "../agents/known.ts";
import { type Caller, isInScope } from "../auth/caller.ts";
import { badRequest, forbidden, tooLarge } from "../errors.ts";
import type { SendInput } from "./send.ts";

/** A message that has been checked and routed, under one revision of its agent. */
export interface Draft
  extends Arrival,
    Pick<
      MessageRow,
      "id" | "source" | "replyTo" | "session" | "schedule" | "payload" | "hops" | "origin" | "follower"
    > {
  revision: number;
  gateway: Gateway;
  /** Its id comes from the sender's key, so there may be such a message already. */
  keyed: boolean;
}

export interface Payload {
  /** Compact, and otherwise as the sender wrote it. */
  json: string;
  value: unknown;
}

const tooDeep = (): Error =>
  tooLarge(`The payload is nested more than ${MAX_PAYLOAD_DEPTH} levels deep, which is the limit.`);

export function readPayload({ payload = {}, payloadJson }: Pick<SendInput, "payload" | "payloadJson">): Payload {
  const written = payloadJson ?? stringify(payload);
  const json = compactJson(written);
  if (json === null) throw tooDeep();
  const bytes = Buffer.byteLength(json);
  if (bytes > MAX_PAYLOAD_BYTES) {
    throw tooLarge(
      `The payload has ${bytes} bytes, and the limit is 1 MiB (${MAX_PAYLOAD_BYTES}). Send the path of a file instead.`,
    );
  }
  try {
    return { json, value: JSON.parse(written) };
  } catch (error) {
    throw badRequest(`The payload is not valid JSON: ${(error as Error).message}`);
  }
}

function stringify(payload: unknown): string {
  try {
    return JSON.stringify(payload);
  } catch (error) {
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

export function draftMessage(
  caller: Caller,
  input: SendInput,
  payload: Payload,
  { spec, revision }: KnownAgent,
): Draft {
  const route = routeMessage(spec, input.address, payload.value);
  const { agent, address } = route;
  if (caller.kind === "webhook" && !isInScope(caller, route)) throw outOfScope(caller.scope);

  const { source, actor } = caller;
  const { replyTo = null, session = null, schedule = null, follower = null, hops = 0, origin = null } = input;
  const filled = spec.key !== null && route.payload !== payload.value ? spec.key : null;
  return {
    id: messageId(caller, address, input.id),
    agent,
    address,
    revision,
    gateway: spec.gateway,
    keyed: input.id !== undefined,
    caps: input.exempt ? "none" : schedule ? "queue" : "all",
    conversation: JSON.stringify([address, source, schedule?.id ?? session ?? replyTo]),
    payload:
      filled === null
        ? payload.json
        : withField(payload.json, filled, (route.payload as Record<string, unknown>)[filled]),
    source,
    actor,
    replyTo,
    session,
    schedule,
    follower,
    hops,
    origin,
  };
}

export const outOfScope = (scope: string): Error => forbidden(`This token can only message ${scope}.`);

/** The first and last groups of a UUID are all random, and Node draws those from a pool. */
export const newMessageId = (): string => `m_${randomUUID().replace(/-.*-/, "")}`;

/** A key names a message among those that people send to an address. Any other sender has keys of its own. */
function messageId(caller: Caller, address: string, key: string | undefined): string {
  if (key === undefined) return newMessageId();
  const sender = caller.kind === "person" ? null : [caller.kind, caller.actor];
  return `m_${hash("sha256", JSON.stringify([address, sender, key])).slice(0, 20)}`;
}
