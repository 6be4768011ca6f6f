import { formatAddress, parseAddress } from "@torpor/core/address/address";
import { connect } from "../connect.ts";
import type { JsonOption } from "../declare.ts";
import { chat } from "./chat.ts";
import { joinTerminal } from "./terminal.ts";

export async function attach(given: string, { shell = false, json }: JsonOption & { shell?: boolean }): Promise<void> {
  const api = connect();
  const parsed = parseAddress(given);
  const { spec } = await api.agents.get.query({ name: parsed.agent });
  const name = formatAddress(parsed);
  if (shell || spec.driver === "terminal") await joinTerminal(api, { address: given, name, shell });
  else await chat(api, { address: given, name, json });
}
