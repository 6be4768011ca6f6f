import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Route } from "@torpor/core/address/route";
import type { Fact } from "@torpor/core/lifecycle/facts";
import type { OrderBody } from "@torpor/core/lifecycle/orders";
import type { Decision, Mail, Question } from "@torpor/core/lifecycle/words";
import { isUnfinished } from "@torpor/core/link/receive";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { Engine } from "./engine.ts";
import { forgetInstance } from "./forget.ts";
import { removeFolder } from "./leftovers.ts";
import { settle } from "./settle.ts";
import { openJournal } from "./store.ts";

export interface Errand {
  spec: AgentSpec;
  route: Route;
  mail: Omit<Mail, "seq">;
  dryRun: boolean;
  /** A command that calls `clearAway` on the folder that is added to it. It runs if this process is killed. */
  clearAwayCommand: string[];
  /** Ends the agent, and rejects with the reason. */
  signal: AbortSignal;
  log(text: string): void;
  ask(question: Question, signal: AbortSignal): Promise<Decision>;
}

const HOME_PREFIX = "torpor-run-";
const UNCONNECTED = { serverUrl: null, spares: 0, memoryBudgetBytes: null, onSignal: (): void => {} };

type Ending = Extract<Fact, { type: "message" }>;

/** Has an agent answer one message, on an engine whose home lasts for this call. Nothing is left afterwards. */
export async function answerAlone(errand: Errand): Promise<Ending> {
  const home = await mkdtemp(join(tmpdir(), HOME_PREFIX));
  const standDown = whenKilled([...errand.clearAwayCommand, home]);
  let hear: (fact: Fact) => void = () => {};
  try {
    const engine = await Engine.open(openJournal(home, errand.log), {
      home,
      ...UNCONNECTED,
      cliPath: process.argv[1] ?? null,
      dryRun: errand.dryRun,
      onFacts: (facts) => {
        for (const fact of facts) hear(fact);
      },
      warn: errand.log,
    });
    const over = new AbortController();
    try {
      return await new Promise((resolve, reject) => {
        errand.signal.throwIfAborted();
        errand.signal.addEventListener("abort", () => reject(errand.signal.reason));
        const order = place(engine, errand);
        let asking = Promise.resolve();
        hear = (fact) => {
          if (fact.type === "message" && !isUnfinished(fact.status)) resolve(fact);
          if (fact.type !== "asked") return;
          asking = asking
            .then(() => errand.ask(fact.question, over.signal))
            .then((decision) => order({ type: "decide", approvalId: fact.id, decision }))
            .catch(reject);
        };
        order({ type: "message", mail: errand.mail });
      });
    } finally {
      over.abort();
      await endAll(engine, errand);
    }
  } finally {
    await removeFolder(home);
    await standDown();
  }
}

/** Ends all that a killed `answerAlone` left, and removes its home. */
export async function clearAway(home: string): Promise<void> {
  if (!basename(home).startsWith(HOME_PREFIX)) throw new Error(`${home} was not made by torpor run.`);
  const ignore = (): void => {};
  const options = { ...UNCONNECTED, home, cliPath: null, halted: true, onFacts: ignore, warn: ignore };
  const engine = await Engine.open(openJournal(home, ignore), options);
  await settle(engine);
  for (const { address } of engine.fleet.instances()) await forgetInstance(engine.host, address);
  await engine.close();
  await removeFolder(home);
}

/** Leaves a shell that runs the command if this process dies before calling the returned function. */
function whenKilled(command: string[]): () => Promise<unknown> {
  const shell = spawn("/bin/sh", ["-c", 'read -r _ || exec "$@"', "torpor-run", ...command], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const gone = once(shell, "exit").catch(() => {});
  shell.stdin.on("error", () => {});
  return () => {
    shell.stdin.end("\n");
    return gone;
  };
}

/** Plays the control plane: declares the agent, and returns the way to give its instance an order. */
function place(engine: Engine, { spec, route, log }: Errand): (order: OrderBody) => void {
  const { address, agent, key } = route;
  engine.host.logs.follow(address, (text) => log(text.replace(/^\[torpor\] stderr of generation \d+\n/, "")));
  // A worktree in this home would leave a branch in the person's repository.
  const scratch = spec.workspace !== null;
  const intent = { spec: { ...spec, scratch }, desired: "running" as const, revision: 1, config: 1 };
  engine.intend({ type: "snapshot", databaseId: "none", reset: false, acked: 0, agents: [intent], instances: [] });
  const blank = { epoch: 1, generation: 0, session: null, workspace: null, closed: false, override: null };
  const assignment = { address, agent, key, ...blank };
  let seq = 0;
  return (order) => engine.intend({ type: "orders", assignment, after: seq, orders: [{ ...order, seq: ++seq }] });
}

async function endAll(engine: Engine, { route, signal, log }: Errand): Promise<void> {
  const force = (): void => engine.shutdown(true);
  signal.addEventListener("abort", force);
  // An agent that is idle gets to flush first.
  engine.shutdown(signal.aborted);
  await settle(engine);
  force();
  for (const { pid, why } of await settle(engine)) log(`Process ${pid} is still running: ${why}`);
  await forgetInstance(engine.host, route.address);
  await engine.close();
}
