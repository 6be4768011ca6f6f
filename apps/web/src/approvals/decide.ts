import type { Inputs } from "@torpor/client/router";
import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";

export type Decision = Inputs["approvals"]["decide"]["decision"];

export function decide(id: string, decision: Decision, text?: string): Promise<boolean> {
  return act(`Could not ${decision} it`, () =>
    api.approvals.decide.mutate({ id, decision, text: text?.trim() || undefined }),
  );
}
