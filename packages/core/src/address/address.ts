import { DEFAULT_KEY, isReservedKey, keyOf } from "./key.ts";
import { quote } from "./quote.ts";

export interface Address {
  agent: string;
  key: string;
}

export interface ParsedAddress extends Address {
  /** What was written after the slash, unless that was nothing, `default` or a digest. */
  value: string | null;
}

/** An address that can't be read, or that doesn't fit its agent or payload. Always the caller's mistake. */
export class AddressError extends Error {
  override name = "AddressError";
}

/** Names end up in paths and URLs, where `.` and `..` mean something else. */
export const NAME: RegExp = /^(?!\.{1,2}$)[A-Za-z0-9_.-]{1,64}$/;
export const NAME_RULE: string = 'up to 64 letters, digits, "-", "_" and "."';

/** Reads `agent` or `agent/key`. A key that isn't plain is digested, as the same value in a payload would be. */
export function parseAddress(text: string): ParsedAddress {
  const slash = text.indexOf("/");
  const agent = slash < 0 ? text : text.slice(0, slash);
  if (!NAME.test(agent)) {
    throw new AddressError(`${quote(text)} is not an address. Write AGENT or AGENT/KEY, where AGENT is ${NAME_RULE}.`);
  }
  const value = slash < 0 ? DEFAULT_KEY : text.slice(slash + 1);
  if (value === "")
    throw new AddressError(`${quote(text)} has no key after the slash. Write ${agent} or ${agent}/KEY.`);
  return isReservedKey(value) ? { agent, key: value, value: null } : { agent, key: keyOf(value), value };
}

/** The one spelling of an address that is stored and shown. The default instance goes by its agent's name. */
export function formatAddress({ agent, key }: Address): string {
  return key === DEFAULT_KEY ? agent : `${agent}/${key}`;
}
