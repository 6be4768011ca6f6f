import type { Command } from "commander";

export function addAdoptionCommands(_program: Command): void {}
