import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addAdoptionCommands } from "./commands/adoption.ts";
import { addMachineCommands } from "./commands/machine.ts";
import { addRunCommands } from "./commands/run.ts";
import { addSourceCommands } from "./commands/sources.ts";
import { addTerminalCommands } from "./commands/terminal.ts";

/** Every invocation declares every command, so a command imports whatever is heavy inside its action. */
export function buildProgram(): Command {
  const program = new Command("torpor").description(manifest.description).version(manifest.version).exitOverride();
  addAdoptionCommands(program);
  addMachineCommands(program);
  addRunCommands(program);
  addSourceCommands(program);
  addTerminalCommands(program);
  return program;
}
