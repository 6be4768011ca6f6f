import { minutes, seconds } from "@torpor/core/time";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration, parseSize, wholeNumber } from "../arguments.ts";
import { connect } from "../connect.ts";
import { command, type WaitOptions, waitingCommand } from "../declare.ts";
import { note, printResult } from "../output/print.ts";

/** TORP on a telephone's keys. */
const DEFAULT_PORT = 8677;

export function addDaemonCommands(program: Command): void {
  serving(
    command(program, "up", "run the control plane, the dashboard and this machine's agentd", [
      "up",
      "up --port 0 --apply ~/agents --memory-budget 8GiB",
    ]),
  )
    .addOption(memoryBudget())
    .option("--apply <path...>", "apply these manifests once it serves")
    .action(async (options) => (await import("../daemons/become.ts")).up(options));

  serving(
    command(program, "server", "run the control plane and the dashboard alone", [
      "server",
      "server --listen 0.0.0.0 --tls-cert cert.pem --tls-key key.pem --public-url https://torpor.example.com:8677",
    ]),
  ).action(async (options) => (await import("../daemons/become.ts")).server(options));

  command(program, "agentd", "run a host's daemon; its token is TORPOR_HOST_TOKEN", [
    "agentd --server https://torpor.example.com --memory-budget 8GiB",
  ])
    .requiredOption("--server <url>", "the control plane")
    .addOption(memoryBudget())
    .addOption(allowInsecure())
    .addOption(new Option("--supervised").hideHelp())
    .action(async (options) => (await import("../daemons/become.ts")).agentd(options));

  waitingCommand(program, "down", "stop what runs from this home; busy agents go on running", ["down", "down --force"])
    .option("--force", "end busy agents too")
    .action(async (options) => (await import("../daemons/down.ts")).down(options));

  waitingCommand(program, "open", "open the dashboard with a one-time sign-in link", ["open", "open --json"]).action(
    async (options: WaitOptions) => {
      const { url } = await connect(options).system.signInLink.mutate();
      await printResult(options, { url }, () => url);
      if (options.json) return;
      const { default: open } = await import("open");
      const noBrowser = (): void => note("No browser could be started. Open the link yourself.");
      await open(url).then((browser) => browser.on("error", noBrowser), noBrowser);
    },
  );
}

function serving(daemon: Command): Command {
  return reachable(daemon)
    .option("--port <number>", "0 picks a free one", wholeNumber(0, 65_535), DEFAULT_PORT)
    .option("--heartbeat <duration>", "give a link up after three of these in silence (default: 5s)", parseHeartbeat)
    .addOption(
      new Option("--log-level <level>", "for the JSON log on stderr")
        .choices(["debug", "info", "warn", "error"])
        .env("TORPOR_LOG_LEVEL"),
    );
}

/** Adds the options that say how others reach a server. */
export function reachable(server: Command): Command {
  return server
    .option("--listen <address>", "the address to bind (default: loopback)")
    .option("--tls-cert <file>", "serve HTTPS with this certificate chain")
    .option("--tls-key <file>", "and this private key")
    .option("--public-url <url>", "where browsers and hosts reach it, behind a proxy or by name")
    .addOption(allowInsecure());
}

function parseHeartbeat(text: string): number {
  const ms = parseDuration(text);
  if (ms < seconds(1) || ms > minutes(1)) throw new InvalidArgumentError("It must be from 1s to 1m.");
  return ms;
}

const memoryBudget = (): Option =>
  new Option("--memory-budget <size>", "suspend idle instances early to stay within this").argParser(parseSize);

const allowInsecure = (): Option => new Option("--allow-insecure", "let tokens cross a private network in clear");
