import { fileName } from "./programs.ts";
import type { Process } from "./table.ts";

/** Whether a process works inside `worktree`. Its command line counts only where its folder can't be read. */
export function worksIn(each: Process, worktree: string, byCommand: boolean): boolean {
  if (each.folder !== null) return each.folder === worktree || each.folder.startsWith(`${worktree}/`);
  return byCommand && (namesPath(each.command, worktree) || each.command.endsWith(` [${fileName(worktree)}]`));
}

/** The whole path, up to a boundary at each end: `/w/task-1` is not in `/w/task-13` or `/old/w/task-1`. */
function namesPath(command: string, path: string): boolean {
  const padded = ` ${command} `;
  for (let at = padded.indexOf(path); at !== -1; at = padded.indexOf(path, at + 1)) {
    if (/[\s"'=:([]/.test(padded.charAt(at - 1)) && /[\s"'/:)\]]/.test(padded.charAt(at + path.length))) return true;
  }
  return false;
}
