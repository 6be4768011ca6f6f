import type { Inputs, Outputs } from "@torpor/client/router";
import { ROLES } from "@torpor/core/access/roles";
import { type Command, Option } from "commander";
import { parseDuration } from "../arguments.ts";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { formatRelative } from "../output/format.ts";
import { note, printResult } from "../output/print.ts";
import { printTable } from "../output/table.ts";

type CreateOptions = WaitOptions & Omit<Inputs["tokens"]["create"], "expiresInMs"> & { expires?: number };

export function addTokenCommands(program: Command): void {
  const token = program.command("token").description("create, list or revoke the tokens of people and webhooks");

  waitingCommand(token, "create", "make a token, and print it", [
    "token create --role operator --name on-call --expires 30d",
    "token create --role webhook --scope triage",
  ])
    .addOption(new Option("--role <role>", "what it may do").choices([...ROLES, "webhook"]).makeOptionMandatory())
    .option("--name <name>", "the actor on its events")
    .option("--expires <duration>", "such as 30d (default: never)", parseDuration)
    .option("--scope <address>", "the one agent, or address, that a webhook may message")
    .action(async ({ role, name, scope, expires, ...options }: CreateOptions) => {
      const created = await connect(options).tokens.create.mutate({ role, name, scope, expiresInMs: expires });
      await printResult(options, created, () => {
        note(`The token is shown only now. Revoke it with: torpor token revoke ${created.id}`);
        return created.token;
      });
    });

  waitingCommand(token, "ls", "list the tokens", ["token ls"]).action(async (options: WaitOptions) => {
    const { tokens } = connect(options);
    const [list, caller] = await Promise.all([tokens.list.query(), tokens.whoami.query()]);
    await printResult(options, list, () => printTokens(list, "tokenId" in caller ? caller.tokenId : null));
  });

  waitingCommand(token, "revoke <id>", "end a token, and the sockets that it has open", ["token revoke ID"]).action(
    async (id: string, options: WaitOptions) => {
      await printResult(options, await connect(options).tokens.revoke.mutate({ id }), () => `${id} revoked`);
    },
  );
}

function printTokens(tokens: Outputs["tokens"]["list"], ownId: string | null): Promise<void> {
  return printTable(tokens, [
    { title: "id", value: (row) => row.id },
    { title: "name", value: (row) => (row.id === ownId ? `${row.name} (you)` : row.name) },
    { title: "role", value: (row) => row.role },
    { title: "scope", value: (row) => row.scope },
    { title: "status", value: (row) => row.status, color: (row) => (row.status === "active" ? "green" : "dim") },
    { title: "created", value: (row) => formatRelative(row.createdAt) },
    { title: "expires", value: (row) => (row.expiresAt ? formatRelative(row.expiresAt) : "never") },
  ]);
}
