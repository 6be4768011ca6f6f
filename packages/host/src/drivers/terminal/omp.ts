import { seconds } from "@torpor/core/time";
import * as z from "zod";
import { askObstacle, headline, takeAsk } from "../harness/questions.ts";
import type { Frame } from "../harness/step.ts";
import {
  answered,
  beginOwnTurn,
  failed,
  failStart,
  interrupted,
  jobObstacle,
  type Obstacle,
  turnObstacle,
  updateJobs,
} from "../harness/turns.ts";
import { endingOf, isWhole, parseMessage, resetOf, usageOf } from "../omp/message.ts";
import { readTraits } from "../omp/traits.ts";
import { sessionReport, turnReport } from "../transcripts/memo.ts";
import { noHistory } from "../transcripts/recall.ts";
import { attachHint, finishRequest, finishTurn, hear, isSent, open, prove, setUnknown } from "./flow.ts";
import { dialogShown, resultOf } from "./omp-dialogs.ts";
import type { ProgramCodec } from "./program.ts";
import type { TerminalState, TerminalStep } from "./state.ts";

const TOO_OLD = "this OMP does not show its jobs to extensions. Upgrade it (18.2.3 does)";

const news = z.object({
  session: z.string(),
  transcript: z.string().nullable(),
  empty: z.boolean(),
  working: z.boolean(),
  jobs: z.array(z.object({ id: z.string(), label: z.string() })).nullable(),
  delivering: z.boolean(),
  fence: z.number().optional(),
  /** The request that it was asked about. */
  check: z.number().optional(),
  turn: z.enum(["started", "continues", "ended"]).optional(),
  tool: z.string().optional(),
  message: z.unknown().optional(),
});

type News = z.infer<typeof news>;

/** Interactive OMP, through the extension in `omp-extension.mjs`. */
export const omp: ProgramCodec = {
  read(step, frame) {
    readTraits(step, frame);
    if (frame.kind === "mark" && frame.mark === `check:${step.state.request}` && step.state.untaken !== null) {
      post(step, { check: step.state.request });
    }
    if (frame.kind === "omp") read(step, frame);
    if (frame.kind === "text") step.show(z.string().parse(frame.text));
    if (frame.kind !== "dialog") return;
    hear(step);
    dialogShown(step, frame);
  },
  decide(step, key, decision) {
    const ask = takeAsk(step, key);
    if (ask && !("tool" in ask)) post(step, { dialog: key, result: resultOf(ask, decision) });
  },
  isListening: ({ state }) => state.reported !== null,
  send(step, prompt) {
    step.set({ untaken: "" });
    post(step, { prompt });
    checkLater(step);
  },
  prove: (step) => post(step, { fence: step.state.fence?.id }),
  interrupt: (step) => post(step, { abort: true }),
  silence: (step) => `OMP has not started Torpor's extension yet, so it may be asking something. ${attachHint(step)}`,
};

/** OMP tells only its screen why it refuses a message, as when it has no model. */
function checkLater(step: TerminalStep): void {
  step.send({ do: "mark", mark: `check:${step.state.request}`, afterMs: seconds(20) });
}

function checked(step: TerminalStep, { check, working }: News): void {
  if (check !== step.state.request || step.state.untaken === null) return;
  if (working) return checkLater(step);
  finishRequest(step, { ...interrupted(null), error: `OMP was given it, but no turn began. ${attachHint(step)}` });
}

function post(step: TerminalStep, value: object): void {
  const serial = step.state.serial + 1;
  step.set({ serial });
  step.send({ do: "post", name: String(serial).padStart(12, "0"), value });
}

function read(step: TerminalStep, frame: Frame): void {
  const now = news.parse(frame);
  const { resuming, reported } = step.state;
  hear(step);
  // Given a transcript that it can't read, OMP starts afresh without a word.
  if (reported === null && resuming && (now.session !== resuming.id || now.empty)) {
    const error = noHistory("OMP", resuming);
    setUnknown(step, error);
    finishRequest(step, failed(error));
    return failStart(step, "resumeFailed", error);
  }
  const { spoken } = step.state;
  const whole = spoken?.session === now.session && !now.empty;
  open(
    step,
    whole ? turnReport(now.session, now.transcript, spoken.id) : sessionReport(now.session, now.transcript, now.empty),
  );
  if (now.jobs === null) setUnknown(step, TOO_OLD);
  else
    updateJobs(
      step,
      now.jobs.map(({ id, label }) => ({ id, label: headline(label) })),
    );
  if (now.tool) step.report({ type: "toolCall", name: now.tool });
  followTurn(step, now);
  checked(step, now);
  if (now.fence !== undefined && now.fence === step.state.fence?.id) prove(step, obstacleIn(step.state, now));
}

function followTurn(step: TerminalStep, { turn, message: given, jobs, session }: News): void {
  const message = given === undefined ? null : parseMessage(given);
  if (turn === "started" && !isSent(step)) beginOwnTurn(step);
  if (message?.role === "user" && isSent(step)) step.set({ untaken: null });
  if (message?.role === "assistant") {
    const usage = usageOf(message);
    if (usage) step.report({ type: "usage", usage });
    if (isWhole(message)) step.set({ spoken: { id: `${message.timestamp}`, session } });
    step.set({ ending: endingOf(message), resetsAt: resetOf(message) });
  }
  // It says that it will continue both for a retry and for a job's result. Only the first holds the answer back.
  if (turn === "ended" || (turn === "continues" && jobs?.length)) {
    const { ending, resetsAt } = step.state;
    if (ending?.status === "failed" && resetsAt !== null) step.report({ type: "limited", until: resetsAt });
    finishTurn(step, ending ?? answered(null));
    step.set({ ending: null, resetsAt: null });
  }
}

function obstacleIn(state: TerminalState, { working, delivering }: News): Obstacle | null {
  const known = askObstacle(state) ?? turnObstacle(state) ?? jobObstacle(state, state.jobs);
  if (known) return known;
  if (working) return { kind: "turn", detail: "OMP is working" };
  return delivering ? { kind: "job", detail: "a job's result is still to be delivered" } : null;
}
