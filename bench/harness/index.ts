import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startMockModel } from "../../e2e/harnesses/mock-model.ts";
import { HARNESSES, type HarnessName, manifestFor, prepareHarness } from "../../e2e/harnesses/pinned.ts";
import { afterwards } from "../kit/cleanup.ts";
import type { Finding } from "../kit/report.ts";
import { startRig } from "../kit/rigs.ts";
import { interleave, latency } from "../kit/sample.ts";
import { parsedArguments, size } from "../kit/settings.ts";
import { webhook } from "../kit/webhook.ts";
import { bareConversation } from "./bare.ts";
import { finding, paired } from "./paired.ts";

/** So that no sample pays for the teardown before it. */
const SETTLE_MS = 250;
/** How far ahead of its message an early wake is. */
const LEAD_MS = 700;
const WARM_UP_ROUNDS = 2;

const minus = (a: number, b: number): number => a - b;
const over = (a: number, b: number): number => a / b;
const inMs = (value: number): string => `${value.toFixed(1)} ms`;
const asRatio = (value: number): string => value.toFixed(2);

/** How a person continues a conversation with one prompt from a shell. */
const BY_HAND: Record<HarnessName, (session: string, prompt: string, args: string[]) => string[]> = {
  "claude-code": (session, prompt) => ["--print", "--resume", session, prompt],
  codex: (session, prompt) => ["exec", "--skip-git-repo-check", "resume", session, prompt],
  omp: (session, prompt, args) => [...args, "--print", "--resume", session, prompt],
  acp: (session, prompt) => ["run", "--session", session, prompt],
};

/** From a message to a cold harness until its request reaches the model, with the conversation's history in it. */
export default async function harness(): Promise<Finding[]> {
  const rig = await startRig();
  const post = webhook(rig.connection);
  let askedAt: number | undefined;
  const model = await startMockModel(({ history }) => {
    if (history.includes("MARKfirst")) askedAt ??= performance.now();
    return undefined;
  });
  afterwards(() => model.stop());

  async function untilAsked(work: () => Promise<unknown>, pauseMs = SETTLE_MS): Promise<number> {
    await sleep(pauseMs);
    askedAt = undefined;
    const start = performance.now();
    await work();
    if (askedAt === undefined) throw new Error("The model got no request with the conversation's history.");
    return askedAt - start;
  }

  const findings: Finding[] = [];
  for (const name of HARNESSES.filter((name) => name === (parsedArguments.sizes.get("only") ?? name))) {
    const pinned = prepareHarness(name, { home: rig.folder(name), modelUrl: model.url });
    await rig.apply(name, { manifest: manifestFor(name, pinned, '[lifecycle]\nresidency = "on-demand"\nkey = "key"') });
    const suspend = (address: string) => rig.api.instances.suspend.mutate({ address });
    const sendAndSuspend = async (address: string, text = "Go on"): Promise<void> => {
      await post(address, { body: JSON.stringify({ text }), wait: true });
      await suspend(address);
    };
    // Each contender has a conversation of its own, so that all grow alike.
    for (const key of ["hand", "cold", "early"]) await sendAndSuspend(`${name}/${key}`, "MARKfirst");
    const session = (await rig.show(`${name}/hand`)).session as string;
    const resume = BY_HAND[name](session, "Go on", pinned.args);
    const [startCold, startEarly] = [await bareConversation(pinned), await bareConversation(pinned)];
    for (const start of [startCold, startEarly]) await (await start())("MARKfirst");

    const { hand, cold, early, bareCold, bareEarly } = await interleave(
      {
        hand: () =>
          untilAsked(() =>
            once(
              spawn(pinned.command, resume, { cwd: pinned.cwd, env: pinned.env, stdio: "ignore", timeout: 60_000 }),
              "exit",
            ),
          ),
        cold: () => untilAsked(() => sendAndSuspend(`${name}/cold`)),
        async early() {
          await rig.api.instances.expect.mutate({ address: `${name}/early` });
          await rig.until(`${name}/early`, "active");
          return untilAsked(() => sendAndSuspend(`${name}/early`), LEAD_MS);
        },
        bareCold: () => untilAsked(async () => (await startCold())("Go on")),
        async bareEarly() {
          const prompt = await startEarly();
          return untilAsked(() => prompt("Go on"), LEAD_MS);
        },
      },
      size("rounds", 40),
      WARM_UP_ROUNDS,
    );
    findings.push(
      latency(`${name}: by hand`, hand),
      latency(`${name}: from cold`, cold),
      latency(`${name}: after an early wake`, early),
      finding(`${name}: from cold, less by hand`, paired(cold, hand, minus), inMs, 10),
      finding(`${name}: the same with the bare harness`, paired(bareCold, hand, minus), inMs),
      finding(`${name}: Torpor's part of a cold wake`, paired(cold, bareCold, minus), inMs),
      finding(`${name}: early wake over by hand`, paired(early, hand, over), asRatio, 0.25),
      finding(`${name}: the same with the bare harness`, paired(bareEarly, hand, over), asRatio),
      finding(`${name}: Torpor's part of an early wake`, paired(early, bareEarly, minus), inMs),
    );
  }
  return findings;
}
