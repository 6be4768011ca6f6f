import type { Lease } from "@torpor/core/views";
import type { Command } from "commander";
import { parseDuration } from "../arguments.ts";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { formatRelative } from "../output/format.ts";
import { printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { printTable } from "../output/table.ts";
import { holdupOf } from "../views/holdup.ts";

const CONFIRMATION = "Waiting for its host to confirm";

export function addLeaseCommands(program: Command): void {
  const lease = program.command("lease").description("keep an instance awake for a while");

  waitingCommand(lease, "take <address>", "wake an instance and keep it awake", [
    'lease take coder/task-12 --for 2h --reason "pairing"',
  ])
    .requiredOption("--for <duration>", "how long, such as 30m or 2h", parseDuration)
    .option("--reason <text>", "why, for whoever wonders what holds the memory")
    .action(async (address: string, options: WaitOptions & { for: number; reason?: string }) => {
      const api = connect(options);
      const { reason, timeout: timeoutMs } = options;
      const taking = api.leases.take.mutate({ address, forMs: options.for, reason, timeoutMs });
      await printResult(options, await withProgress(CONFIRMATION, taking, holdupOf(api, address)), describeLease);
    });

  waitingCommand(lease, "extend <id>", "make a lease last longer", ["lease extend ID --for 1h"])
    .requiredOption("--for <duration>", "by how long", parseDuration)
    .action(async (id: string, options: WaitOptions & { for: number }) => {
      const extending = connect(options).leases.extend.mutate({ id, forMs: options.for, timeoutMs: options.timeout });
      await printResult(options, await withProgress(CONFIRMATION, extending), describeLease);
    });

  waitingCommand(lease, "release <id>", "end a lease now", ["lease release ID"]).action(
    async (id: string, options: WaitOptions) => {
      const releasing = connect(options).leases.release.mutate({ id, timeoutMs: options.timeout });
      await printResult(options, await withProgress(CONFIRMATION, releasing), describeLease);
    },
  );

  waitingCommand(lease, "ls [address]", "list the leases", ["lease ls"])
    .option("--all", "those that have ended too")
    .action(async (address: string | undefined, options: WaitOptions & { all?: boolean }) => {
      await printResult(options, await connect(options).leases.list.query({ address, all: options.all }), printLeases);
    });
}

function describeLease({ id, address, status, expiresAt }: Lease): string {
  const end = status === "ended" ? "has ended" : `is ${status}, and ends ${formatRelative(expiresAt)}`;
  return `Lease ${id} on ${address} ${end}`;
}

function printLeases(leases: Lease[]): Promise<void> {
  return printTable(
    leases,
    [
      { title: "id", value: (row) => row.id },
      { title: "address", value: (row) => row.address },
      { title: "status", value: (row) => row.status },
      { title: "ends", value: (row) => (row.status === "ended" ? null : formatRelative(row.expiresAt)) },
      { title: "owner", value: (row) => row.owner, most: 30 },
      { title: "reason", value: (row) => row.reason, most: 60 },
    ],
    "No leases. Take one with: torpor lease take ADDRESS --for 1h",
  );
}
