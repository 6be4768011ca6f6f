import { renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const say = (frame) => process.stdout.write(`${JSON.stringify(frame)}\n`);

/** Whole lines only. Node's readline also yields an unfinished last line, and newer ones split at U+2028. */
export async function* linesOf(stream) {
  let rest = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines;
  }
}

export function replace(path, text) {
  writeFileSync(`${path}.new`, text, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

/** Gives a program a few seconds to finish what it does just after a turn, since a suspend may follow at once. */
export async function allowTimeFor(isDone) {
  const deadline = performance.now() + 3000;
  while (!(await isDone()) && performance.now() < deadline) await sleep(10);
}
