import type { Host } from "@torpor/core/views";
import type { Command } from "commander";
import { collectPairs } from "../arguments.ts";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { EXIT } from "../failure.ts";
import { formatBytes, formatRelative } from "../output/format.ts";
import { note, printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { printTable } from "../output/table.ts";

export function addHostCommands(program: Command): void {
  waitingCommand(program, "hosts", "list the hosts", ["hosts"]).action(async (options: WaitOptions) => {
    await printResult(options, await connect(options).hosts.list.query(), printHosts);
  });

  const host = program.command("host").description("add, drain or remove a host");

  waitingCommand(host, "add <name>", "make a host's token, and print the command that joins it", [
    "host add build-1 --label region=eu",
  ])
    .option("--label <key=value>", "for [placement] to select on; may be repeated", collectPairs)
    .action(async (name: string, options: WaitOptions & { label?: Record<string, string> }) => {
      const api = connect(options);
      const { url } = await api.system.info.query();
      const added = await api.hosts.add.mutate({ name, labels: options.label });
      await printResult(options, added, ({ token }) => {
        note(`Run this on ${name}, with a URL that reaches this server from there. The token is shown only now.`);
        return `TORPOR_HOST_TOKEN=${token} torpor agentd --server ${url}`;
      });
    });

  waitingCommand(host, "drain <name>", "place nothing new on a host, and suspend what is idle there", [
    "host drain build-1",
    "host drain build-1 --move",
    "host drain build-1 --undo",
  ])
    .option("--move", "move its instances to other hosts, leaving their conversations and worktrees behind")
    .option("--undo", "let it take instances again")
    .action(async (name: string, { undo, move, ...options }: WaitOptions & { undo?: boolean; move?: boolean }) => {
      const draining = connect(options).hosts.drain.mutate({ name, undo, move, timeoutMs: options.timeout });
      const drained = await withProgress(`Waiting for the instances on ${name}`, draining);
      for (const { address, why } of drained.held) note(why.startsWith(address) ? why : `${address}: ${why}`);
      await printResult(options, drained, () =>
        undo ? `${name} takes instances again` : `${name} is draining. See what is left with: torpor ls --host ${name}`,
      );
      if (move && drained.held.length > 0) process.exitCode = EXIT.refused;
    });

  waitingCommand(host, "remove <name>", "revoke a host's token, and have it stop its runs", [
    "host remove build-1",
  ]).action(async (name: string, options: WaitOptions) => {
    await connect(options).hosts.remove.mutate({ name });
    await printResult(options, { name }, () => `${name} removed`);
  });
}

function printHosts(hosts: Host[]): Promise<void> {
  return printTable(
    hosts,
    [
      { title: "name", value: (row) => row.name },
      { title: "status", value: statusOf, color: (row) => (row.reachable ? "green" : "red") },
      { title: "seen", value: (row) => (row.reachable ? "now" : row.lastSeenAt && formatRelative(row.lastSeenAt)) },
      { title: "containment", value: (row) => row.containment },
      { title: "instances", value: (row) => row.instances, numeric: true },
      { title: "agents", value: (row) => `${formatBytes(row.agentBytes)} ${row.memoryKind}`, numeric: true },
      { title: "side", value: (row) => formatBytes(row.sideProcessBytes), numeric: true },
      { title: "available", value: (row) => row.memory && formatBytes(row.memory.availableBytes), numeric: true },
      {
        title: "labels",
        value: (row) =>
          Object.entries(row.labels)
            .map((pair) => pair.join("="))
            .join(","),
      },
    ],
    "No hosts yet. Add one with: torpor host add NAME",
  );
}

function statusOf({ reachable, lastSeenAt, draining }: Host): string {
  const link = reachable ? "reachable" : lastSeenAt ? "unreachable" : "not joined";
  return draining ? `${link}, draining` : link;
}
