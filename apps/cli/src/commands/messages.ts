import type { Message } from "@torpor/core/views";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { awaitAnswer } from "../await-answer.ts";
import { connect, isInsideRun } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { printAnswer } from "../output/answer.ts";
import { note, printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { readPayloadJson } from "../payload.ts";
import { sendOnce } from "../send-once.ts";
import { printInbox } from "../views/inbox.ts";

interface SendOptions extends WaitOptions {
  payload?: string;
  id?: string;
  session?: string;
  wait: boolean;
}

const NO_WAIT = "print the message's id as soon as it is durable";

export function addMessageCommands(program: Command): void {
  waitingCommand(program, "send <address> [text]", "send a durable message, and print the answer", [
    'send coder/task-12 "Fix the failing test"',
    `send reports --payload '{"week":41}' --id week-41 --no-wait`,
    "send reviewer - < change.diff",
  ])
    .option("--payload <json>", "the payload, or - for stdin; TEXT becomes its text field")
    .option("--id <key>", "the same key is the same message, so sending again is safe")
    .option("--session <name>", "the conversation that it belongs to")
    .option("--no-wait", NO_WAIT)
    .action(async (address: string, text: string | undefined, options: SendOptions) => {
      const payloadJson = await readPayloadJson(text, options.payload);
      const { id, session } = options;
      // The waiting is done below. The server only has to know of it, or an agent would get the result as a message too.
      const waiting = options.wait && isInsideRun() ? { wait: true, timeoutMs: 0 } : {};
      const sent = await sendOnce({ address, payloadJson, id, session, ...waiting }, options);
      await conclude(sent, options);
    });

  waitingCommand(program, "messages <address>", "list an instance's messages, oldest first", ["messages coder/task-12"])
    .option("-n, --limit <count>", "only the newest (default: 10,000)", wholeNumber(1))
    .action(async (address: string, options: WaitOptions & { limit?: number }) => {
      const messages = await connect(options).messages.list.query({
        address,
        limit: options.limit,
        preview: !options.json,
      });
      await printResult(options, messages, printInbox);
    });

  waitingCommand(program, "wait <id>", "wait for a message to end, and print the answer", ["wait ID"]).action(
    async (id: string, options: WaitOptions) => {
      await conclude(await connect(options).messages.get.query({ id }), { ...options, wait: true });
    },
  );

  waitingCommand(program, "retry <id>", "send a message again; one that was answered goes as a copy", ["retry ID"])
    .option("--no-wait", NO_WAIT)
    .action(async (id: string, options: WaitOptions & { wait: boolean }) => {
      await conclude(await connect(options).messages.retry.mutate({ id }), options);
    });

  waitingCommand(program, "cancel <id>", "take a waiting message out, or interrupt a running one", [
    "cancel ID",
  ]).action(async (id: string, options: WaitOptions) => {
    const cancelling = connect(options).messages.cancel.mutate({ id, timeoutMs: options.timeout });
    const message = await withProgress("Waiting for its host to confirm", cancelling);
    await printResult(options, message, () => `${id} ${message.status}`);
  });
}

async function conclude(message: Message, options: WaitOptions & { wait: boolean }): Promise<void> {
  if (options.wait) return printAnswer(options, await awaitAnswer(message, options));
  if (message.waiting) note(`Queued: ${message.waiting}`);
  await printResult(options, message, () => message.id);
}
