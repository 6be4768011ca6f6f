import * as z from "zod";
import { headline } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import { answered, beginOwnTurn, jobObstacle, turnObstacle, updateJobs } from "../harness/turns.ts";
import { finishRequest, finishTurn, hear, isSent, prove, typable } from "./flow.ts";
import type { ProgramCodec } from "./program.ts";
import type { TerminalStep } from "./state.ts";

const report = z.object({
  state: z.enum(["busy", "idle"]),
  job: z.string().optional(),
  session: z.string().optional(),
  output: z.string().optional(),
});

/** Any program that calls `torpor report`, or that says nothing at all. */
export const reporting: ProgramCodec = {
  read(step, frame) {
    // With no reports there is no turn to wait for.
    if (frame.kind === "typed" && !step.state.heard && isSent(step)) finishRequest(step, answered(null));
    if (frame.kind === "report") read(step, frame);
  },
  isListening: ({ state }) => state.patienceMs === null,
  send: (step, text) => step.send({ do: "type", text: typable(text), keysFirst: [] }),
  prove: (step) => prove(step, turnObstacle(step.state) ?? jobObstacle(step.state, step.state.jobs)),
  interrupt: (step) => step.send({ do: "press", key: "C-c" }),
  silence: () => 'the program has not said that it is idle. Have it run "torpor report idle" when it is',
};

function read(step: TerminalStep, frame: Frame): void {
  const { state, job, session, output } = report.parse(frame);
  if (session !== undefined && session !== step.state.reported) {
    step.set({ reported: session });
    step.report({ type: "session", id: session, memo: null });
  }
  if (job !== undefined) {
    const others = step.state.jobs.filter(({ id }) => id !== job);
    updateJobs(step, state === "busy" ? [...others, { id: job, label: headline(job) }] : others);
    // A job's end says nothing about a program that has never spoken of itself.
    if (step.state.heard) hear(step);
    return;
  }
  if (!step.state.heard) step.send({ do: "remember", path: step.state.reportsFile });
  hear(step);
  if (state === "idle") finishTurn(step, answered(output ?? null));
  else if (!isSent(step)) beginOwnTurn(step);
}
