import { writeFileSync } from "node:fs";
import type { Mail } from "@torpor/core/lifecycle/words";
import { KiB } from "@torpor/core/limits";

/** Linux refuses a longer `NAME=value`, counted with its final NUL. */
const MAX_VARIABLE_BYTES = 128 * KiB;

/** Hands a one-shot command its message. A scheduled request has no trigger, and so no variables. */
export function triggerVariables({ trigger, payload }: Mail, payloadFile: string): Record<string, string> {
  if (!trigger) return {};
  writeFileSync(payloadFile, payload, { mode: 0o600 });
  const fits = (name: string, value: string | null): Record<string, string> =>
    value !== null && Buffer.byteLength(`${name}=${value}`) < MAX_VARIABLE_BYTES
      ? { [name]: value.replaceAll("\0", "\uFFFD") }
      : {};
  return {
    ...fits("AGENT_TRIGGER_SOURCE", trigger.source),
    ...fits("AGENT_TRIGGER_ACTOR", trigger.actor),
    ...fits("AGENT_TRIGGER_REPLY_TO", trigger.replyTo),
    ...fits("AGENT_TRIGGER_PAYLOAD", payload),
    AGENT_TRIGGER_PAYLOAD_FILE: payloadFile,
  };
}
