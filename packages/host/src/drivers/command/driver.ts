import type { Driver } from "../driver.ts";
import { read } from "./read.ts";
import type { CommandState } from "./state.ts";
import { frame, tell } from "./tell.ts";

/** Any program that speaks the line protocol. */
export const commandDriver: Driver<CommandState> = {
  async launch(_place, { spec, key, session, parked }) {
    return {
      command: spec.command,
      args: spec.args,
      env: {},
      state: {
        agent: spec.name,
        phase: "greeting",
        quiesces: false,
        // An earlier run read this request. This one gets only the decision, and then answers it.
        request: parked.mail?.seq ?? null,
        fence: null,
        resuming: session?.used ? session.id : null,
        jobs: [],
      },
      send: [frame("hello", { agent: spec.name, key, schedule: "trigger", session: session?.id })],
    };
  },
  read,
  tell,
};
