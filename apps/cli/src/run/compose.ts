import { randomUUID } from "node:crypto";
import { quote } from "@torpor/core/address/quote";
import { type Route, routeMessage } from "@torpor/core/address/route";
import { compactJson } from "@torpor/core/gateway/payload";
import type { Mail } from "@torpor/core/lifecycle/words";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "@torpor/core/limits";
import type { AgentSpec, Schedule } from "@torpor/core/manifest/spec";
import type { RunOptions } from "../commands/run.ts";
import { EXIT, Failure } from "../failure.ts";
import { readPayload } from "../payload.ts";

/** The message that the control plane would have made of the same words. */
export async function composeMail(
  spec: AgentSpec,
  text: string | undefined,
  options: RunOptions,
): Promise<{ route: Route; mail: Omit<Mail, "seq"> }> {
  const schedule = options.schedule === undefined ? null : findSchedule(spec, options.schedule);
  const given = text !== undefined || options.payload !== undefined;
  const written = JSON.stringify(await readPayload(text ?? schedule?.text ?? undefined, options.payload));
  const payload = compactJson(written);
  if (payload === null || Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES) {
    throw new Failure(EXIT.badInput, `The payload is over the limit of 1 MiB or ${MAX_PAYLOAD_DEPTH} levels.`);
  }
  return {
    route: routeMessage(spec, schedule?.key ? `${spec.name}/${schedule.key}` : spec.name, JSON.parse(payload)),
    mail: {
      id: randomUUID(),
      conversation: "cli",
      trigger: schedule && !given ? null : { source: "cli", actor: process.env.USER ?? "local", replyTo: null },
      payload,
      schedule: schedule && { id: schedule.id, args: schedule.args },
    },
  };
}

function findSchedule({ name, schedules }: AgentSpec, id: string): Schedule {
  const found = schedules.find((schedule) => schedule.id === id);
  if (found) return found;
  const known = schedules.map((schedule) => schedule.id).join(", ") || "none";
  throw new Failure(EXIT.badInput, `${name} has no schedule ${quote(id)}. It has: ${known}.`);
}
