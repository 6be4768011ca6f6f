import { execa } from "execa";
import type { WorkspaceRequest } from "./prepare.ts";

export type Git = (folder: string, ...args: string[]) => Promise<string>;

/** These would point git at whatever repository agentd was started from, say by a hook. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export function gitFor({ env, signal }: Pick<WorkspaceRequest, "env" | "signal">): Git {
  const inherited = Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  return async (folder, ...args) => {
    const result = await execa("git", ["-C", folder, ...args], {
      env: { PATH: process.env.PATH, ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0" },
      extendEnv: false,
      stdin: "ignore",
      // With no terminal, ssh fails instead of waiting for a passphrase that nobody will type.
      detached: true,
      cancelSignal: signal,
      reject: false,
    });
    if (!result.failed) return result.stdout;
    if (result.code === "ENOENT") throw new Error("[workspace] needs git, which is not on this host's PATH.");
    throw new Error(withoutCredentials(`git ${args[0]} failed: ${result.stderr || result.shortMessage}`));
  };
}

function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)[^/@\s]+@/g, "$1");
}
