// Keeps a full-text index of some folders in memory, and ranks their paragraphs against each message with BM25.
// The index is the kind of memory that Torpor gives back: large, idle most of the day, and rebuilt on a wake.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

const passages = [];
const postings = new Map();
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
const say = (frame) => console.log(JSON.stringify(frame));

function indexFolder(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules" || entry.name === "out") continue;
    if (entry.isDirectory()) indexFolder(path);
    else if (entry.isFile() && /\.(md|txt|tsx?|m?js|py|rs|go)$/.test(path)) indexFile(path);
  }
}

function indexFile(path) {
  let line = 1;
  for (const text of readFileSync(path, "utf8").split("\n\n")) {
    const words = wordsOf(text);
    const passage = { place: `${path}:${line}`, text, length: words.length };
    passages.push(passage);
    for (const word of words) {
      const counts = postings.get(word) ?? new Map();
      postings.set(word, counts.set(passage, (counts.get(passage) ?? 0) + 1));
    }
    line += text.split("\n").length + 1;
  }
}

function search(query) {
  const meanLength = passages.reduce((sum, { length }) => sum + length, 0) / passages.length;
  const scores = new Map();
  for (const word of new Set(wordsOf(query))) {
    const counts = postings.get(word) ?? new Map();
    const rarity = Math.log(1 + (passages.length - counts.size + 0.5) / (counts.size + 0.5));
    for (const [passage, count] of counts) {
      const weight = count / (count + 1.2 * (0.25 + (0.75 * passage.length) / meanLength));
      scores.set(passage, (scores.get(passage) ?? 0) + rarity * weight);
    }
  }
  const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, 3);
  const hits = best.map(([{ place, text }]) => `${place}\n  ${text.replace(/\s+/g, " ").trim().slice(0, 300)}`);
  return hits.join("\n\n") || `None of ${passages.length} passages has those words.`;
}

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
    for (const folder of process.argv.slice(2).filter(existsSync)) indexFolder(resolve(folder));
    console.error(`Indexed ${postings.size} words in ${passages.length} passages.`);
    say({ v: 1, kind: "ready", ok: true });
  } else if (frame.kind === "request") {
    say({ v: 1, kind: "response", id: frame.id, ok: true, output: search(String(frame.trigger?.payload?.text ?? "")) });
  }
}
