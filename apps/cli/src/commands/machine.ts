import type { Command } from "commander";
import { parseSize, wholeNumber } from "../arguments.ts";
import { command, waitingCommand } from "../declare.ts";
import { reachable } from "./daemons.ts";

export function addMachineCommands(program: Command): void {
  waitingCommand(
    program,
    "doctor [path...]",
    "check the server, hosts, manifests and files, and give each fault's fix",
    ["doctor", "doctor ./agents"],
  ).action(async (paths, options) => (await import("../doctor/report.ts")).doctor(paths, options));

  command(program, "scan", "list the coding agents on this machine that Torpor doesn't manage; it needs no server", [
    "scan",
    "scan --write agents/coder --pid 4242",
  ])
    .option("--write <folder>", "also write a starter agent.toml there, for the largest one")
    .option("--pid <pid>", "with --write: for this one instead", wholeNumber(1))
    .action(async (options) => (await import("../scan/scan.ts")).scan(options));

  const service = program.command("service").description("keep Torpor running under systemd or launchd");
  const install = command(service, "install", "write a unit that runs `up`, or with --server this host's agentd", [
    "service install",
    "service install --server https://torpor.example.com --memory-budget 8GiB",
    "service install --dry-run",
  ]);
  reachable(install)
    .option("--server <url>", "run only agentd, with the token that is in TORPOR_HOST_TOKEN now")
    .option("--port <number>", "for `up`", wholeNumber(1, 65_535))
    .option("--memory-budget <size>", "suspend idle instances early to stay within this", parseSize)
    .option("--name <name>", "the service's name (default: torpor, or torpor-agentd with --server)")
    .option("--system <user>", "install for the whole machine, to run as this user; needs root")
    .option("--dry-run", "print the unit, and write nothing")
    .action(async (options) => (await import("../service/install.ts")).install(options));
}
