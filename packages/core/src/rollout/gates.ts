import type { Criteria, Evidence, Gate, GroupFigures, IncidentKind } from "./views.ts";

/** A worse failure rate rolls back once chance would explain it less often than this. Until then, it waits. */
const SIGNIFICANCE: number = 0.05;
/** The failure rate that the cohort is held to when there is no control to learn one from. */
const UNAIDED_RATE: number = 0.05;

const INCIDENT_GATES: [Gate["name"], IncidentKind, string][] = [
  ["conversations", "lost_conversation", "lost conversation"],
  ["wakes", "failed_wake", "failed wake"],
  ["flushes", "failed_flush", "failed flush"],
  ["survivors", "survivor", "teardown with a survivor"],
];

export function judgeGates(evidence: Evidence, criteria: Criteria): Gate[] {
  const incidents = INCIDENT_GATES.map(([name, kind, words]): Gate => {
    const found = evidence.incidents.find((incident) => incident.kind === kind);
    if (!found) return { name, status: "passed", evidence: `No ${words}.` };
    const more = found.count > 1 ? ` (and ${found.count - 1} more)` : "";
    return { name, status: "failed", evidence: `A ${words}${more}: ${found.first}` };
  });
  return [cycles(evidence, criteria), ...incidents, wakeTime(evidence.cohort, criteria), failureRate(evidence)];
}

export type Ruling = { to: "advance" } | { to: "wait" | "roll back"; why: string };

export function rule(gates: Gate[]): Ruling {
  const failed = gates.find(({ status }) => status === "failed");
  if (failed) return { to: "roll back", why: `The ${failed.name} gate failed. ${failed.evidence}` };
  const waiting = gates.find(({ status }) => status === "waiting");
  return waiting ? { to: "wait", why: waiting.evidence } : { to: "advance" };
}

function cycles({ cohort, unlaid }: Evidence, { minCycles, policy }: Criteria): Gate {
  const waiting = (evidence: string): Gate => ({ name: "cycles", status: "waiting", evidence });
  const count = `${cohort.cycles} of ${minCycles} suspend-and-wake cycles in this stage`;
  if (unlaid > 0) return waiting(`${unlaid} instances have yet to be given the policy, a few at a time.`);
  if (cohort.cycles >= minCycles) return { name: "cycles", status: "passed", evidence: `${count}.` };
  if (cohort.instances === 0) return waiting("The cohort is empty: its agents have no instance yet.");
  const missing = cohort.cold > 0 ? "a cold instance to be woken" : "an instance to go cold, and then to be woken";
  const doubtful = cohort.cold === 0 && policy.residency !== "on-demand";
  const caveat = doubtful ? " Only an on-demand instance goes cold, and this policy doesn't make one so." : "";
  return waiting(`Only ${count}. It is waiting for ${missing}.${caveat}`);
}

function wakeTime({ wakeP95Ms, cycles }: GroupFigures, { minCycles, wakeBudgetMs }: Criteria): Gate {
  const name = "wake time";
  const enough = cycles >= minCycles;
  if (wakeP95Ms === null) return { name, status: enough ? "passed" : "waiting", evidence: "No wake has been timed." };
  const evidence = `Wake p95 is ${Math.round(wakeP95Ms)} ms over ${cycles} ${cycles === 1 ? "wake" : "wakes"}, against a budget of ${wakeBudgetMs} ms.`;
  if (!enough) return { name, status: "waiting", evidence };
  return { name, status: wakeP95Ms <= wakeBudgetMs ? "passed" : "failed", evidence };
}

function failureRate({ cohort, control }: Evidence): Gate {
  const name = "failure rate";
  const [ours, theirs] = [cohort, control].map(({ failedMessages, messages }) => `${failedMessages} of ${messages}`);
  const evidence = `${ours} messages failed in the cohort, and ${theirs} without the policy.`;
  const unaided = control.messages === 0;
  // Half a failure is added, since a short clean record doesn't show that the true rate is zero.
  const likelyRate = unaided ? UNAIDED_RATE : (control.failedMessages + 0.5) / (control.messages + 1);
  // Held to zero, a cohort with one failure would wait however many messages it went on to answer.
  const allowed = Math.max(Math.min(likelyRate, UNAIDED_RATE), unaided ? 0 : control.failedMessages / control.messages);
  if (cohort.failedMessages <= allowed * cohort.messages) return { name, status: "passed", evidence };
  if (chanceOfAtLeast(cohort.failedMessages, cohort.messages, likelyRate) < SIGNIFICANCE) {
    return { name, status: "failed", evidence };
  }
  return { name, status: "waiting", evidence: `${evidence} More messages will tell whether that is chance.` };
}

/** The upper tail of the binomial distribution, in logarithms so that a large `trials` doesn't underflow. */
function chanceOfAtLeast(failures: number, trials: number, rate: number): number {
  let logTerm = trials * Math.log1p(-rate);
  let fewer = 0;
  for (let count = 0; count < failures; count++) {
    fewer += Math.exp(logTerm);
    logTerm += Math.log(((trials - count) / (count + 1)) * (rate / (1 - rate)));
  }
  return 1 - fewer;
}
