import { fileName } from "../reap/programs.ts";
import type { Process } from "../reap/table.ts";

const BY_PROGRAM = new Map([
  ["claude", "claude-code"],
  ["codex", "codex"],
  ["omp", "omp"],
  ["opencode", "opencode"],
  ["gemini", "gemini"],
  ["aider", "aider"],
  ["cursor-agent", "cursor-agent"],
]);

const BY_FOLDER = new Map([
  ["/@anthropic-ai/claude-code", "claude-code"],
  ["/claude/versions/", "claude-code"],
  ["/@openai/codex/bin/", "codex"],
  ["/@oh-my-pi/pi-coding-agent/", "omp"],
  ["/@google/gemini-cli/", "gemini"],
]);

const INTERPRETER = /^(node|nodejs|bun|deno|python[\d.]*|sh|bash|dash|zsh)$/;
const INLINE_CODE = /^-[a-z]*[ce]$/;

/** The coding agent that a process is running. Only the program counts: `grep claude` is none. */
export function harnessOf({ name, command }: Pick<Process, "name" | "command">): string | null {
  const [program = "", ...args] = command.split(" ", 12);
  const script = args.find((arg) => INLINE_CODE.test(arg) || (!arg.startsWith("-") && arg !== "run"));
  const path = (INTERPRETER.test(fileName(program)) && script) || program;
  for (const each of [fileName(path), name]) {
    const harness = BY_PROGRAM.get(each.replace(/^\.|\.(exe|js)$/g, ""));
    if (harness) return harness;
  }
  return [...BY_FOLDER].find(([folder]) => path.includes(folder))?.[1] ?? null;
}
