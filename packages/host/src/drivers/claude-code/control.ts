import { digest } from "@torpor/core/digest";
import type { ClaudeStep } from "./state.ts";

/** Why we ask: the id of a request, which its reply carries back. */
export type Purpose = "greet" | "history" | "look" | "interrupt" | `fence:${number}`;

export function request(step: ClaudeStep, purpose: Purpose, body: object): void {
  step.send({ type: "control_request", request_id: purpose, request: body });
}

/** The busy query. It must carry no `hooks`: registering them again fails the calls that they are holding. */
export function askWhatIsInFlight(step: ClaudeStep): void {
  const { fence } = step.state;
  request(step, fence ? `fence:${fence.id}` : "look", { subtype: "initialize" });
}

export function reply(step: ClaudeStep, requestId: string, response: object): void {
  step.send({ type: "control_response", response: { subtype: "success", request_id: requestId, response } });
}

export function replyToHook(step: ClaudeStep, requestId: string, verdict: object): void {
  reply(step, requestId, { hookSpecificOutput: { hookEventName: "PreToolUse", ...verdict } });
}

/** Claude ignores a uuid that it has seen, across resumes too, so one `name` can never run twice. */
export function say(step: ClaudeStep, name: string, content: string): void {
  const uuid = digest(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
  step.set({ uuid, lifecycle: null });
  step.send({ type: "user", uuid, message: { role: "user", content } });
}
