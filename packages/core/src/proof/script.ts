import type { Question } from "../lifecycle/words.ts";
import type { AgentSpec } from "../manifest/spec.ts";
import { days } from "../time.ts";
import type { ConversationSize } from "./report.ts";

const FILE: string = "torpor-proof.txt";
/** About 100 KB, or 25,000 tokens. */
const FILLER_LINES: number = 1600;

export const MAX_CYCLES: number = 100;
export const READ_COMMAND: string = `cat ${FILE}`;
export const RECALL_PROMPT: string = "What was the word that I asked you to remember? Reply with that word alone.";

/** Only a harness is known to understand what the proof asks in words. */
export const understandsPrompts = ({ driver }: Pick<AgentSpec, "driver">): boolean =>
  driver !== "command" && driver !== "terminal";

/** Without `cycles`, one cycle with a small conversation. */
export const sizesFor = (cycles: number | undefined): ConversationSize[] =>
  cycles === undefined ? ["small"] : ["small", "large"];

/** What is to be proven. `atRest` says that it is paused, and that all of its instances are cold. */
export interface Subject {
  spec: AgentSpec;
  atRest: boolean;
}

/** A sidecar that has never run beside its twin may take the real one's port, or end whatever has it. */
function sidecarsOf({ spec, atRest }: Subject): AgentSpec["sidecars"] {
  return atRest || (spec.key !== null && spec.policy.maxInstances !== 1) ? spec.sidecars : [];
}

/** The copy that is proven: on-demand, with no source of demand but the proof, and no limit that would recycle it. */
export function scratchSpec(subject: Subject, id: string): AgentSpec {
  const { spec } = subject;
  const sidecars = sidecarsOf(subject);
  const unlimited = { maxInvocations: null, maxInstances: null, reapAfterMs: null, idleTimeoutMs: days(1) };
  const ending = spec.policy.sideProcesses === "end";
  return {
    ...spec,
    name: `${spec.name.slice(0, 48)}.proof-${id.slice(0, 8)}`,
    description: `A scratch copy of ${spec.name}, for a proof`,
    labels: {},
    delegates: [],
    schedules: [],
    notifiers: [],
    // A command may file its state by its key, and must not be given that of a real instance.
    key: spec.key ?? "proof",
    // With `block`, a leak would show only as a suspend that is refused.
    policy: { ...spec.policy, ...unlimited, residency: "on-demand", sideProcesses: ending ? "end" : "keep" },
    gateway: { ...spec.gateway, perMinute: null },
    sidecars,
    scratch: true,
    // A harness keeps nothing there, and its manifest often lies in a large repository.
    copiesHome: spec.driver === "command" || sidecars.length > 0,
  };
}

export function openingPrompt(word: string, size: ConversationSize): string {
  const ask = `This is a test of suspending you. Remember the word ${word}, and reply with OK.`;
  if (size === "small") return ask;
  const filler = Array.from(
    { length: FILLER_LINES },
    (_, line) => `${line}: this line only makes the conversation long.`,
  );
  return `${ask} Ignore the rest of this message.\n${filler.join("\n")}`;
}

/** The product is nowhere in the conversation, so only the file can give it back. */
export const writeCommand = (a: number, b: number): string => `echo $((${a} * ${b})) > ${FILE}`;

export const runPrompt = (command: string): string =>
  `Run exactly the command after RUN with your shell tool, and reply with what it prints.\nRUN ${command}`;

/** Whether an approval asks for exactly this command, bare or as a shell's `-c` argument, in one of these folders. */
export function asksOnlyFor(command: string, folders: string[], { shell }: Pick<Question, "shell">): boolean {
  if (!shell || (shell.cwd !== null && !folders.includes(shell.cwd))) return false;
  const wrapped = /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/)?(?:ba|z)?sh -l?c (['"])(.*)\1$/.exec(
    shell.command,
  );
  return (wrapped?.[2] ?? shell.command) === command;
}

/** What a person is told before a proof starts. */
export function forewarning(subject: Subject, cycles: number | undefined): string {
  const { name, sidecars } = subject.spec;
  const cost = costOf(subject.spec, cycles);
  if (sidecarsOf(subject).length === sidecars.length) return cost;
  return `${cost} Its sidecars are left out, since the real ones may need their ports. To prove it with them, first: torpor pause ${name}`;
}

function costOf(spec: AgentSpec, cycles: number | undefined): string {
  const count = (cycles ?? 1) * sizesFor(cycles).length;
  const what = `This suspends and wakes a scratch copy of ${spec.name} ${count === 1 ? "once" : `${count} times`}.`;
  if (!understandsPrompts(spec)) return `${what} The copy is sent short test messages, in a folder of its own.`;
  const turns = count * 4 + sizesFor(cycles).length;
  const long = cycles === undefined ? "" : ", half of them in a conversation of about 25,000 tokens";
  const allowed = `The two commands that the proof dictates, which write and read ${FILE} there, are allowed in your name.`;
  return `${what} It will spend tokens: ${turns} turns${long}. It works in a folder of its own. ${allowed}`;
}
