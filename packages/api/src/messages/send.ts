import { AddressError, parseAddress } from "@torpor/core/address/address";
import type { Mail } from "@torpor/core/lifecycle/words";
import type { Message } from "@torpor/core/views";
import { z } from "zod";
import { currentAgent, knownAgent } from "../agents/known.ts";
import type { Caller } from "../auth/caller.ts";
import { tooMany } from "../errors.ts";
import { createInstance } from "../instances/create.ts";
import { addressInput, isClosed } from "../instances/find.ts";
import { type Patience, timeoutInput } from "../orders/wait.ts";
import type { Plane } from "../plane.ts";
import { delegationBy } from "./delegation.ts";
import { type Draft, draftMessage, outOfScope, type Payload, readPayload } from "./draft.ts";
import { enqueuerOf } from "./enqueue.ts";
import { awaitEnd, readMessage } from "./read.ts";
import { messageView, UNTOUCHED } from "./view.ts";

export const sendInput = addressInput.extend({
  ...timeoutInput.shape,
  payload: z.unknown().optional(),
  /** The payload as JSON text, which reaches the agent with its big integers and its order of keys. */
  payloadJson: z.string().optional(),
  /** The same key is the same message. */
  id: z.string().min(1).max(1024).optional(),
  session: z.string().min(1).max(1024).optional(),
  wait: z.boolean().optional(),
});

/** What only a source inside the server can attest. */
interface Attested {
  replyTo?: string | null;
  schedule?: Mail["schedule"];
  /** Who must hear how it ended: see `follow.ts`. */
  follower?: string | null;
  hops?: number;
  origin?: string | null;
  /** No cap refuses it. */
  exempt?: boolean;
}

export type SendInput = z.infer<typeof sendInput> & Attested & Patience;

/** The one way in for every message. It returns once that is durable, or with `wait` once it has ended. */
export async function sendMessage(plane: Plane, caller: Caller, given: SendInput): Promise<Message> {
  const { agent } = parseAddress(given.address);
  // Before the agent is looked up, so that a token learns nothing of those that it may not message.
  if (caller.kind === "webhook" && parseAddress(caller.scope).agent !== agent) throw outOfScope(caller.scope);
  const input = caller.kind === "run" ? { ...given, ...(await delegationBy(plane, caller, agent, given)) } : given;
  const payload = readPayload(input);

  let draft = await draftFromMemory(plane, caller, input, payload);
  while (true) {
    const verdict = await enqueuerOf(plane)(draft);
    switch (verdict.type) {
      case "stored":
        if (input.wait) return awaitEnd(plane, draft.id, { ...input, fresh: true });
        return receiptOf(draft, verdict);
      case "repeated":
        return input.wait ? awaitEnd(plane, draft.id, input) : readMessage(plane, draft.id);
      case "refused":
        throw tooMany(verdict.error, verdict.retryAfterMs / 1000);
      case "closed":
        throw isClosed(draft.address);
      case "homeless":
        await createInstance(plane, caller, (await knownAgent(plane, agent)).spec, draft.address);
        break;
      case "outdated":
        draft = draftMessage(caller, input, payload, await currentAgent(plane, agent));
    }
  }
}

function receiptOf(draft: Draft, { at, waiting }: { at: number; waiting: string }): Message {
  const { id, address, payload, source, actor, session } = draft;
  return messageView({ id, address, payload, source, actor, session, createdAt: new Date(at), ...UNTOUCHED }, waiting);
}

/** Admission finds out if the spec in memory is outdated, but an address that it rules out never gets that far. */
async function draftFromMemory(plane: Plane, caller: Caller, input: SendInput, payload: Payload): Promise<Draft> {
  const { agent } = parseAddress(input.address);
  try {
    return draftMessage(caller, input, payload, await knownAgent(plane, agent));
  } catch (error) {
    if (!(error instanceof AddressError)) throw error;
    return draftMessage(caller, input, payload, await currentAgent(plane, agent));
  }
}
