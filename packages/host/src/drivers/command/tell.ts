import type { DriverCommand } from "@torpor/core/lifecycle/driver";
import type { Mail } from "@torpor/core/lifecycle/words";
import type { Translation } from "../driver.ts";
import type { CommandState } from "./state.ts";

export function tell(state: CommandState, command: DriverCommand): Translation<CommandState> {
  switch (command.type) {
    case "deliver":
      return {
        ...awaitSession({ ...state, request: command.mail.seq }),
        send: [request(state.agent, command.mail, command.timeoutMs)],
      };
    case "prove":
      if (!state.quiesces) return { state, reports: [{ type: "quiescent", fence: command.fence }] };
      return { state: { ...state, fence: command.fence }, send: [frame("quiesce", { fence: `${command.fence}` })] };
    case "proceed":
      if (state.fence !== command.fence) return { state };
      return { state: { ...state, fence: null }, send: [frame("proceed", { fence: `${command.fence}` })] };
    case "decide":
      return { state, send: [frame("decision", { approval: command.key, ...command.decision })] };
    case "interrupt":
      // The protocol has no frame for it, and a simple agent would take an unknown one for a request.
      return { state };
  }
}

/** An agent may learn its session only from its first request, so silence counts from the second. */
function awaitSession(state: CommandState): Translation<CommandState> {
  if (state.resuming === null) return { state };
  const unconfirmed = (state.unconfirmed ?? 0) + 1;
  const detail = `The agent was handed session ${state.resuming}, and has not said that it resumed it.`;
  const reports = unconfirmed === 2 ? [{ type: "notice", event: "resume_unverified", detail } as const] : [];
  return { state: { ...state, unconfirmed }, reports };
}

export function frame(kind: string, fields: Record<string, unknown>): string {
  return JSON.stringify({ v: 1, kind, ...fields });
}

function request(agent: string, { seq, schedule, trigger, payload }: Mail, timeoutMs: number | null): string {
  const head = frame("request", {
    id: `${seq}`,
    agent,
    schedule: schedule?.id ?? "trigger",
    args: schedule?.args ?? [],
    deadline_seconds: timeoutMs === null ? null : timeoutMs / 1000,
  });
  if (!trigger) return head;
  // The payload is spliced in as text, because parsing it would round its large numbers.
  const sender = JSON.stringify({ source: trigger.source, actor: trigger.actor, reply_to: trigger.replyTo });
  return `${head.slice(0, -1)},"trigger":${sender.slice(0, -1)},"payload":${hideIds(payload)}}}`;
}

/** Spells a payload's own `id` keys with an escape. It is the same JSON, but `sed` finds only the request's id. */
function hideIds(payload: string): string {
  return payload.replace(/([{,])"id":"/g, '$1"\\u0069d":"');
}
