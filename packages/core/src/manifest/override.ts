import { z } from "zod";
import { quote } from "../address/quote.ts";
import { ManifestError } from "./error.ts";
import { POLICY_KEYS } from "./override-lines.ts";
import { declaredPolicy } from "./policy.ts";
import { agentSchema, lifecycleSchema } from "./schema.ts";
import type { Policy } from "./spec.ts";
import { nearest } from "./suggest.ts";
import { validate } from "./validate.ts";

const ORIGIN = "--set";
const SETTABLE = [...Object.values(POLICY_KEYS).map((key) => key.join(".")), "lifecycle.mode"];
const overrideSchema = z.object({ agent: agentSchema.pick({ timeout_seconds: true }), lifecycle: lifecycleSchema });

/** Reads a rollout's settings, such as `lifecycle.idle_timeout_seconds=60`, or throws a `ManifestError`. */
export function parseOverride(settings: string[]): Partial<Policy> {
  const data: Record<string, Record<string, unknown>> = { agent: {}, lifecycle: {} };
  for (const setting of settings) {
    const equals = setting.indexOf("=");
    if (equals < 0) throw refusal(`${quote(setting)} has no value. Write it like lifecycle.idle_timeout_seconds=60.`);
    const path = setting.slice(0, equals).trim();
    if (!SETTABLE.includes(path)) {
      const guess = nearest(path.includes(".") ? path : `lifecycle.${path}`, SETTABLE);
      throw refusal(`A rollout can't set ${quote(path)}. Did you mean ${guess}? It can set ${SETTABLE.join(", ")}.`);
    }
    const [table = "", key = ""] = path.split(".");
    if (data[table]?.[key] !== undefined) throw refusal(`${path} is set twice.`);
    data[table] = { ...data[table], [key]: readValue(setting.slice(equals + 1).trim()) };
  }
  const policy = declaredPolicy(validate(ORIGIN, { data, lineOf: () => null }, overrideSchema));
  if (policy.residency === "oneshot") {
    throw refusal("A rollout can't make an agent oneshot, which speaks another protocol. Change its manifest.");
  }
  return policy;
}

/** A shell has usually taken the quotes off a word, but not always. */
function readValue(text: string): string | number {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : text.replace(/^(["'])(.*)\1$/, "$2");
}

function refusal(message: string): ManifestError {
  return new ManifestError(ORIGIN, [{ line: null, message }]);
}
