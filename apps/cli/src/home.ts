import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder that holds this machine's state. */
export function torporHome(): string {
  return resolve(process.env.TORPOR_HOME || join(homedir(), ".torpor"));
}
