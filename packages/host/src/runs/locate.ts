import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import which from "which";
import { expandTilde } from "../workspace/tilde.ts";

/** Where a command is: a name on the agent's PATH or else on agentd's, or a path in the first folder that has it. */
export function locateCommand(command: string, folders: string[], path: string | undefined): string {
  if (!command.includes("/")) {
    const found = which.sync(command, {
      path: [path, process.env.PATH].filter(Boolean).join(delimiter),
      nothrow: true,
    });
    if (found) return found;
    throw new Error(`The command ${command} is not on this host's PATH. Install it, or give its path in the manifest.`);
  }
  const candidates = folders.map((folder) => resolve(folder, expandTilde(command)));
  const found = candidates.find((candidate) => existsSync(candidate));
  if (!found) throw new Error(`The command ${candidates[0] ?? command} does not exist on this host.`);
  try {
    accessSync(found, constants.X_OK);
  } catch {
    throw new Error(`The command ${found} is not executable. Allow it with: chmod +x ${found}`);
  }
  return found;
}

/** For a program that runs away from its folder: an argument that names something there gets its full path. */
export function anchorArguments(args: string[], folder: string): string[] {
  return args.map((arg) => {
    const path = resolve(folder, arg);
    // A bare word such as `test` or `run` may name a folder by chance.
    const named = /[./]/.test(arg) ? existsSync(path) : existsSync(path) && statSync(path).isFile();
    return named && !isAbsolute(arg) ? path : arg;
  });
}
