import { randomBytes, randomInt } from "node:crypto";
import type { ConversationSize, Cycle } from "@torpor/core/proof/report";
import {
  openingPrompt,
  READ_COMMAND,
  RECALL_PROMPT,
  understandsPrompts,
  writeCommand,
} from "@torpor/core/proof/script";
import { readTree } from "../instances/inspect.ts";
import { suspendInstance } from "../instances/request.ts";
import { wakeInstance } from "../instances/wake.ts";
import { listReceipts } from "../receipts/list.ts";
import { Broke, type Seat } from "./seat.ts";

/** Starts a new conversation, and returns the word that the agent was told in it. */
export async function openConversation(seat: Seat, size: ConversationSize): Promise<string> {
  const { plane, caller, target } = seat;
  const { host } = await seat.step("readiness", "Starting it", () =>
    wakeInstance(plane, caller, { ...target, fresh: true }),
  );
  await seat.note({ host });
  const word = `MARK${randomBytes(4).toString("hex")}`;
  await seat.ask("response", `Opening a ${size} conversation`, openingPrompt(word, size));
  return word;
}

export async function runCycle(seat: Seat, size: ConversationSize, word: string): Promise<Cycle> {
  const harness = understandsPrompts(seat.spec);
  const [a, b] = [randomInt(1e6, 1e7), randomInt(1e6, 1e7)];
  if (harness) await seat.run("working-state", "Having it write a file", writeCommand(a, b));
  const warm = await seat.ask("response", "Timing a warm answer", RECALL_PROMPT);
  const before = await seat.show();

  const { freed, survivors } = await suspend(seat);

  const cold = await seat.ask("response", "Waking it with a message", RECALL_PROMPT);
  const read = harness ? await seat.run("tool-call", "Having it read the file", READ_COMMAND) : null;
  // A command may confirm its session as late as just after its first answer.
  if (!harness && before.session !== null) await seat.ask("response", "Seeing whether it resumed", RECALL_PROMPT);
  const after = await seat.show();
  const doubt = await seat.noticeAfter(before.generation, "resume_failed", "resume_unverified");
  const resumed = after.session === before.session && doubt === null;
  return {
    size,
    freed,
    survivors,
    readyMs: after.startMs ?? 0,
    coldMs: cold.ms,
    warmMs: warm.ms,
    remembered: harness ? (cold.output?.includes(word) ?? false) : before.session === null ? null : resumed,
    fileKept: read && (read.output?.replaceAll(",", "").includes(String(a * b)) ?? false),
    toolCalls: read?.toolCalls ?? null,
    before: before.traits,
    after: after.traits,
  };
}

async function suspend(seat: Seat): Promise<Pick<Cycle, "freed" | "survivors">> {
  const { plane, caller, target } = seat;
  return seat.step("memory", "Suspending it", async () => {
    await suspendInstance(plane, caller, target).catch(async (error: Error) => {
      if ((await seat.show()).state === "quiescing") throw new Broke("survivors", error.message);
      throw error;
    });
    const [receipt] = await listReceipts(plane, caller, { ...target, limit: 1 });
    if (receipt?.reason !== "requested") {
      throw new Broke(
        "memory",
        `It was not up to be suspended: its run ended as ${receipt?.reason}. ${receipt?.error ?? ""}`,
      );
    }
    const left = await readTree(plane, caller, target);
    return { freed: receipt.freed, survivors: left.map(({ command }) => command) };
  });
}
