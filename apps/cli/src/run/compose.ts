import { randomUUID } from "node:crypto";
import { quote } from "@torpor/core/address/quote";
import { type Route, routeMessage } from "@torpor/core/address/route";
import { compactJson, withField } from "@torpor/core/gateway/payload";
import type { Mail } from "@torpor/core/lifecycle/words";
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from "@torpor/core/limits";
import type { AgentSpec, Schedule } from "@torpor/core/manifest/spec";
import type { RunOptions } from "../commands/run.ts";
import { EXIT, Failure } from "../failure.ts";
import { readPayloadJson } from "../payload.ts";

/** The message that the control plane would have made of the same words. */
export async function composeMail(
  spec: AgentSpec,
  text: string | undefined,
  options: RunOptions,
): Promise<{ route: Route; mail: Omit<Mail, "seq"> }> {
  const schedule = options.schedule === undefined ? null : findSchedule(spec, options.schedule);
  const given = text !== undefined || options.payload !== undefined;
  const payload = compactJson(await readPayloadJson(text ?? schedule?.text ?? undefined, options.payload));
  if (payload === null || Buffer.byteLength(payload) > MAX_PAYLOAD_BYTES) {
    throw new Failure(EXIT.badInput, `The payload is over the limit of 1 MiB or ${MAX_PAYLOAD_DEPTH} levels.`);
  }
  const value: unknown = JSON.parse(payload);
  const route = routeMessage(spec, schedule?.key ? `${spec.name}/${schedule.key}` : spec.name, value);
  return {
    route,
    mail: {
      id: randomUUID(),
      conversation: "cli",
      trigger: schedule && !given ? null : { source: "cli", actor: process.env.USER ?? "local", replyTo: null },
      payload: spec.key !== null && route.payload !== value ? withField(payload, spec.key, schedule?.key) : payload,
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
