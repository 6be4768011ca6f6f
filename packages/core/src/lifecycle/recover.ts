import type { Draft } from "./draft.ts";
import { askToReap } from "./errands.ts";
import { callOff } from "./fence.ts";
import { askToStop } from "./stop.ts";

/** A new agentd has taken over. Whatever the last one was in the middle of is finished. */
export function recover(draft: Draft): void {
  const { instance, policy, now } = draft;
  instance.attachments = [];
  instance.expected = null;
  for (const run of instance.runs) {
    const { phase } = run;
    if (phase.name === "stopping") askToStop(draft, run);
    // An agent can't get ready while nobody answers its handshake.
    if (phase.name === "starting") run.phase = { ...phase, deadline: now.mono + policy.startupTimeoutMs };
    // A proof from before the gap says nothing about now.
    if (phase.name === "fenced") {
      const { retiring } = run;
      callOff(draft, run, "adopted");
      run.retiring = retiring;
    }
  }
  askToReap(draft);
}
