import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { follow } from "../follow.ts";
import { printJson, printResult, printVerbatim, writeVerbatim } from "../output/print.ts";
import { printEvent, printEvents } from "../views/events.ts";
import { printReceipts } from "../views/receipts.ts";

interface EventOptions extends WaitOptions {
  follow?: boolean;
  since?: number;
  limit?: number;
  address?: string;
  agent?: string;
  host?: string;
  type?: string;
  critical?: boolean;
  search?: string;
}

const PAGE = 10_000;

export function addHistoryCommands(program: Command): void {
  waitingCommand(program, "receipts <address>", "list an instance's verified teardowns, oldest first", [
    "receipts coder",
  ])
    .option("-n, --limit <count>", "only the newest (default: 10,000)", wholeNumber(1))
    .action(async (address: string, options: WaitOptions & { limit?: number }) => {
      await printResult(
        options,
        await connect(options).receipts.list.query({ address, limit: options.limit }),
        printReceipts,
      );
    });

  waitingCommand(program, "events", "list what happened, oldest first", [
    "events --address coder/task-12",
    "events -f --critical --json",
  ])
    .option("-f, --follow", "go on printing new ones; with --json, one object a line")
    .option("--since <id>", "all that came after this event", wholeNumber(0))
    .option("-n, --limit <count>", "at most this many (default: the newest 1,000)", wholeNumber(1, PAGE))
    .option("--address <address>", "only this instance's")
    .option("--agent <name>", "only this agent's")
    .option("--host <name>", "only this host's")
    .option("--type <type>", "only of this type")
    .option("--critical", "only the critical ones")
    .option("--search <text>", "only those that mention this")
    .action((options: EventOptions) => (options.follow ? followEvents(options) : listEvents(options)));

  waitingCommand(program, "logs <address>", "print what an instance wrote to stderr; it wakes nothing", [
    "logs coder/task-12 -f",
  ])
    .option("-f, --follow", "go on printing new lines")
    .option("-n, --lines <count>", "how many to start with", wholeNumber(0), 200)
    .action(async (address: string, options: WaitOptions & { follow?: boolean; lines: number }) => {
      if (!options.follow) {
        const log = await connect(options).instances.logs.query({ address, lines: options.lines });
        return printResult(options, log, ({ text }) => printVerbatim(text));
      }
      let { lines } = options;
      await follow(options, (api, ending) =>
        api.streams.logs.subscribe(
          { address, lines },
          {
            ...ending,
            onData({ text }) {
              // After a reconnection, only what is new.
              lines = 0;
              if (text && options.json) printJson({ text }, 0);
              else writeVerbatim(text);
            },
          },
        ),
      );
    });
}

async function listEvents({ json, timeout, follow: _, limit, ...filter }: EventOptions): Promise<void> {
  const api = connect({ timeout });
  const everything = filter.since !== undefined && limit === undefined;
  let page = await api.events.list.query({ ...filter, limit: everything ? PAGE : limit });
  const pages = [page];
  while (everything && page.length === PAGE) {
    page = await api.events.list.query({ ...filter, since: page.at(-1)?.id, limit: PAGE });
    pages.push(page);
  }
  await printResult({ json }, pages.flat(), printEvents);
}

async function followEvents({ json, timeout, follow: _, limit, since, ...filter }: EventOptions): Promise<void> {
  let last = since;
  const show: typeof printEvent = (event) => {
    last = event.id;
    if (json) printJson(event, 0);
    else printEvent(event);
  };
  if (last === undefined) (await connect().events.list.query({ ...filter, limit })).forEach(show);
  await follow({ timeout }, (api, ending) =>
    api.events.follow.subscribe({ ...filter, since: last ?? 0 }, { ...ending, onData: show }),
  );
}
