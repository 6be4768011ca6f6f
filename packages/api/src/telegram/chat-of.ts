import { parseAddress } from "@torpor/core/address/address";
import { knownAgent } from "../agents/known.ts";
import type { Plane } from "../plane.ts";
import { settingsOf } from "../sources/config.ts";

/**
 * An instance that is one allowed user's private chat answers there, also when it is woken by a delegate's result.
 * For any other instance the chat would be a guess, and a wrong one shows a person someone else's answer.
 */
export async function chatOf(plane: Plane, address: string): Promise<{ follower?: string; replyTo?: string }> {
  const { agent, key } = parseAddress(address);
  const { telegram } = settingsOf(plane).config;
  if (telegram?.dispatcher_agent !== agent || !telegram.allowed_user_ids.some((user) => String(user) === key))
    return {};
  return (await knownAgent(plane, agent)).spec.key === "chat_id" ? { follower: "telegram", replyTo: key } : {};
}
