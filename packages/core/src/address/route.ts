import type { AgentSpec } from "../manifest/spec.ts";
import { type Address, AddressError, formatAddress, parseAddress } from "./address.ts";
import { DEFAULT_KEY, keyOf } from "./key.ts";
import { quote } from "./quote.ts";

type Keyed = Pick<AgentSpec, "name" | "key">;

export interface Route extends Address {
  address: string;
  /** The payload that was given, or a copy of it with the key field filled in from the address. */
  payload: unknown;
}

/** Picks the instance that gets a message. Without a payload it just resolves the address. */
export function routeMessage(spec: Keyed, address: string, payload?: unknown): Route {
  const { key, value } = parseAddress(address);
  const field = spec.key;
  if (field === null) {
    if (key === DEFAULT_KEY) return route(spec, key, payload);
    throw new AddressError(
      `${spec.name} has one instance, so ${quote(address)} names nothing. Write ${spec.name}, or set lifecycle.key in its manifest.`,
    );
  }
  if (!isObject(payload)) return route(spec, key, payload);
  if (!Object.hasOwn(payload, field))
    return route(spec, key, value === null ? payload : { ...payload, [field]: value });

  const carried = carriedKey(field, payload[field]);
  if (address.includes("/") && carried !== key) {
    throw new AddressError(
      `The address picks the instance ${key}, but the payload's ${quote(field)} picks ${carried}. Leave one of them out.`,
    );
  }
  return route(spec, carried, payload);
}

function route(spec: Keyed, key: string, payload: unknown): Route {
  return { agent: spec.name, key, address: formatAddress({ agent: spec.name, key }), payload };
}

function carriedKey(field: string, value: unknown): string {
  // Reading the JSON has already rounded it, perhaps onto somebody else's id.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new AddressError(`The payload's ${quote(field)} is too large a number to be exact. Send it as a string.`);
  }
  return keyOf(value);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
