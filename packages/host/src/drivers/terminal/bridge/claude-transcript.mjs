// Claude Code tells no hook what a turn used, or that it has been saved. Both are read from its transcript.
import { createReadStream, existsSync, readFileSync, statSync, unwatchFile, watchFile } from "node:fs";
import { linesOf, replace, say } from "./io.mjs";

const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** How far the transcript has been counted. It is saved, so the next run counts whatever this one missed. */
let counted = null;
let countedFile = null;
/** The turns that have ended, less those whose end is in the transcript. */
let unwritten = 0;
let counting = Promise.resolve();

/** Reports the use in whatever is added to this transcript. */
export async function followTranscript(path, file) {
  if (path === counted?.path) return;
  await tally();
  if (counted) unwatchFile(counted.path);
  countedFile = file;
  const last = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
  const goesOn = last?.path === path && last.offset <= sizeOf(path);
  counted = goesOn ? last : { path, offset: 0, message: null, costUsd: 0 };
  // What an adopted conversation used before is not this instance's.
  await tally(goesOn);
  replace(countedFile, JSON.stringify(counted));
  unwritten = 0;
  watchFile(path, { interval: 1000 }, () => tally());
}

export function turnStopped() {
  unwritten++;
}

export async function isWrittenUp() {
  await tally();
  return unwritten <= 0;
}

/** One count at a time. It is a courtesy, so one that fails stops nothing. */
export function tally(report = true) {
  counting = counting.then(() => count(report)).catch(() => {});
  return counting;
}

async function count(report) {
  const size = counted ? sizeOf(counted.path) : 0;
  if (!counted || size <= counted.offset) return;
  const used = { inputTokens: 0, outputTokens: 0, costUsd: 0 };
  for await (const line of linesOf(createReadStream(counted.path, { start: counted.offset, end: size - 1 }))) {
    counted.offset += Buffer.byteLength(line) + 1;
    try {
      take(JSON.parse(line), used);
    } catch {
      // Claude Code skips a torn line too.
    }
  }
  if (report && Object.values(used).some(Boolean)) say({ kind: "usage", ...used, costUsd: used.costUsd || null });
  replace(countedFile, JSON.stringify(counted));
}

function take({ type, subtype, message, totalCostUSD }, used) {
  if (subtype === "stop_hook_summary") unwritten--;
  if (type === "cost-state") {
    // It is a total across resumes. One that falls was counted anew.
    used.costUsd += totalCostUSD >= counted.costUsd ? totalCostUSD - counted.costUsd : totalCostUSD;
    counted.costUsd = totalCostUSD;
  }
  if (!message?.usage) return;
  const { id, usage } = message;
  const tokens = {
    inputTokens: usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    outputTokens: usage.output_tokens,
  };
  // Each block of a message repeats its use so far.
  const before = id === counted.message?.id ? counted.message : null;
  for (const name in tokens) used[name] += Math.max(0, tokens[name] - (before?.[name] ?? 0));
  counted.message = { id, ...tokens };
}
