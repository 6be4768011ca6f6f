// Measures the caches under a folder, asks a person, and deletes them only if allowed.
// While its question is open the instance is blocked, and stays up however long that takes.
import { existsSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

/** Each is made again by the tool that owns it. */
const CACHES = ["apps/web/.next", "node_modules/.cache", "node_modules/.vite", "test-results", "playwright-report"];

const say = (frame) => console.log(JSON.stringify(frame));
const answer = (id, output) => say({ v: 1, kind: "response", id, ok: true, output });
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

function sizeOf(path) {
  const stats = lstatSync(path);
  if (!stats.isDirectory()) return stats.size;
  return readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}

let asked = null;

/** Not node:readline, which from Node 24 on also ends a line at U+2028, a character that JSON may hold. */
async function* lines() {
  let rest = "";
  for await (const text of process.stdin.setEncoding("utf8")) {
    const parts = (rest + text).split("\n");
    rest = parts.pop();
    yield* parts;
  }
}

for await (const line of lines()) {
  const frame = JSON.parse(line);
  if (frame.kind === "hello") {
    say({ v: 1, kind: "ready", ok: true, features: ["quiesce"] });
  } else if (frame.kind === "quiesce") {
    say({ kind: "quiescent", fence: frame.fence });
  } else if (frame.kind === "request") {
    say({ kind: "progress", text: "Measuring the caches.\n" });
    const paths = CACHES.map((cache) => resolve(process.argv[2], cache)).filter(existsSync);
    asked = { id: frame.id, paths, size: megabytes(paths.reduce((sum, path) => sum + sizeOf(path), 0)) };
    const title = `Delete ${asked.size} in ${paths.join(", ")}?`;
    if (paths.length > 0) say({ kind: "approval", approval: frame.id, title, options: [], cold_safe: false });
    else answer(frame.id, "There are no caches to delete.");
  } else if (frame.kind === "decision" && frame.approval === asked?.id) {
    if (frame.allow) for (const path of asked.paths) rmSync(path, { recursive: true, force: true });
    answer(asked.id, frame.allow ? `Freed ${asked.size}.` : `Kept ${asked.size}. ${frame.text ?? ""}`.trim());
  }
}
