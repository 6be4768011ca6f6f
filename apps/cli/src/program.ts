import { Command } from "commander";
import { description, version } from "../../../package.json";
import { addAdoptionCommands } from "./commands/adoption.ts";
import { addAgentCommands } from "./commands/agents.ts";
import { addApprovalCommands } from "./commands/approvals.ts";
import { addBackupCommands } from "./commands/backup.ts";
import { addDaemonCommands } from "./commands/daemons.ts";
import { addFleetCommands } from "./commands/fleet.ts";
import { addHistoryCommands } from "./commands/history.ts";
import { addHostCommands } from "./commands/hosts.ts";
import { addLeaseCommands } from "./commands/leases.ts";
import { addLifecycleCommands } from "./commands/lifecycle.ts";
import { addMachineCommands } from "./commands/machine.ts";
import { addMessageCommands } from "./commands/messages.ts";
import { addRunCommands } from "./commands/run.ts";
import { addSourceCommands } from "./commands/sources.ts";
import { addTerminalCommands } from "./commands/terminal.ts";
import { addTokenCommands } from "./commands/tokens.ts";

const GROUPS: Record<string, ((program: Command) => void)[]> = {
  "Running Torpor": [addDaemonCommands],
  Agents: [addAgentCommands, addRunCommands],
  Instances: [addFleetCommands, addLifecycleCommands, addLeaseCommands, addTerminalCommands],
  Messages: [addMessageCommands, addApprovalCommands, addSourceCommands],
  History: [addHistoryCommands],
  "Adopting on-demand": [addAdoptionCommands],
  Administration: [addHostCommands, addTokenCommands, addBackupCommands, addMachineCommands],
};

const EPILOGUE = `
Examples:
  torpor up
  torpor apply ~/agents
  torpor send coder/task-12 "Fix the failing test"
  torpor ls

An ADDRESS is agent or agent/key. State lives in $TORPOR_HOME (default ~/.torpor).
Exit status: 0 done, 1 failed, 2 bad usage or input, 3 refused for now.`;

/** Every invocation declares every command, so a command imports whatever is heavy inside its action. */
export function buildProgram(): Command {
  const program = new Command("torpor")
    .description(description)
    .version(version)
    // Or a message that begins with -V would print the version and exit 0, unsent.
    .enablePositionalOptions()
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .showHelpAfterError("Add --help to see the options, with examples.")
    .addHelpText("after", EPILOGUE)
    .exitOverride();
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const add of adders) add(program);
  }
  return program.helpCommand(true);
}
