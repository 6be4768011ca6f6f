import { createInterface } from "node:readline";
import type { Client } from "@torpor/client/router";
import { seconds } from "@torpor/core/time";
import { note } from "../output/print.ts";
import { Conversation } from "./conversation.ts";

interface Target {
  address: string;
  /** The address as it is shown. */
  name: string;
  json?: boolean;
}

/** Sends each line as a message and shows the answers as they are written. The instance stays awake meanwhile. */
export async function chat(api: Client, { address, name, json }: Target): Promise<void> {
  const stops: (() => void)[] = [];
  const conversation = new Conversation(api, address, json ?? false);
  try {
    await new Promise<void>((resolve, reject) => {
      const hold = api.streams.hold.subscribe(
        { address },
        {
          onData({ type }) {
            if (type !== "open") return;
            note(`Chatting with ${name}. Ctrl-C interrupts a turn, and Ctrl-D leaves.`);
            const asking = setInterval(() => conversation.showApprovals().catch(reject), seconds(1));
            stops.push(() => clearInterval(asking));
            converse(conversation).then(resolve, reject);
          },
          onError: reject,
          onComplete: resolve,
        },
      );
      const progress = api.streams.progress.subscribe(
        { address },
        { onData: (live) => conversation.show(live), onError: reject },
      );
      stops.push(hold.unsubscribe, progress.unsubscribe);
    });
  } finally {
    for (const stop of stops) stop();
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
    process.stdin.destroy();
  }
}

async function converse(conversation: Conversation): Promise<void> {
  const { stdin, stderr } = process;
  const lines = createInterface({ input: stdin, output: stdin.isTTY ? stderr : undefined, prompt: "> " });
  let open = true;
  lines.on("close", () => (open = false));
  const { complain } = conversation;
  const prompt = (): void => void (open && stdin.isTTY && !conversation.isWaiting && lines.prompt(true));
  lines.on("SIGINT", () => (conversation.isWaiting ? conversation.interrupt().catch(complain) : lines.close()));
  conversation.onAnswer = prompt;
  prompt();
  for await (const line of lines) {
    if (line.trim() !== "") await conversation.say(line).catch(complain);
    prompt();
  }
  // A person who leaves needn't wait, but a script wants its answers, and to know if one is missing.
  if (!stdin.isTTY) {
    await conversation.answered;
    process.exitCode = conversation.failure;
    return;
  }
  note("");
  if (conversation.isWaiting) process.exit();
}
