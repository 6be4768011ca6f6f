import type { Inputs } from "@torpor/client/router";
import type { Approval } from "@torpor/core/views";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { formatRelative } from "../output/format.ts";
import { note, print, printResult } from "../output/print.ts";
import { printFields } from "../output/table.ts";

export function addApprovalCommands(program: Command): void {
  waitingCommand(program, "approvals [address]", "list what waits for a person", ["approvals"])
    .option("--all", "those that are settled too")
    .action(async (address: string | undefined, options: WaitOptions & { all?: boolean }) => {
      await printResult(
        options,
        await connect(options).approvals.list.query({ address, all: options.all }),
        printApprovals,
      );
    });

  waitingCommand(program, "approve <id>", "allow what an agent asked to do", ["approve ID"]).action(
    (id: string, options: WaitOptions) => decide({ id, decision: "allow" }, options),
  );

  waitingCommand(program, "deny <id>", "refuse what an agent asked to do", ['deny ID --reason "not on main"'])
    .option("--reason <text>", "what the agent is told")
    .action((id: string, options: WaitOptions & { reason?: string }) =>
      decide({ id, decision: "deny", text: options.reason }, options),
    );

  waitingCommand(program, "answer <id> <text>", "answer an agent's question", ['answer ID "Use Postgres"']).action(
    (id: string, text: string, options: WaitOptions) => decide({ id, decision: "answer", text }, options),
  );
}

async function decide(decision: Inputs["approvals"]["decide"], options: WaitOptions): Promise<void> {
  const approval = await connect(options).approvals.decide.mutate(decision);
  await printResult(options, approval, () => `${approval.id} ${approval.status}`);
}

/** Not a table, because nobody should allow a command of which they saw only the start. */
function printApprovals(approvals: Approval[]): void {
  if (approvals.length === 0) note("Nothing waits for you.");
  approvals.forEach((approval, index) => {
    const { id, kind, status, decidedBy, text } = approval;
    const next = kind === "question" ? `torpor answer ${id} TEXT` : `torpor approve ${id}`;
    if (index > 0) print("");
    printFields([
      ["id", id],
      ["from", `${approval.address}, ${formatRelative(approval.createdAt)}`],
      ["asks", approval.title.split("\n")],
      ["detail", approval.detail?.split("\n")],
      ["options", approval.options],
      ["status", `${status}${decidedBy ? ` by ${decidedBy}` : ""}${text ? `: ${text}` : ""}`],
      ["decide", status === "pending" ? [next, `torpor deny ${id}`] : null],
    ]);
  });
}
