// The command of a terminal run. It keeps the run's tmux server as its child, and does what the driver asks on
// stdin, one JSON line at a time. Since it speaks only through stdin and stdout, a new agentd can adopt it.
import { execFile, spawn } from "node:child_process";
import {
  createReadStream,
  existsSync,
  readFileSync,
  renameSync,
  statSync,
  unwatchFile,
  watchFile,
  writeFileSync,
} from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [folder, screenFile, tmuxPath, ...tmuxFlags] = process.argv.slice(2);
process.chdir(folder);

/** A terminal that edits lines by itself drops whatever a line has past this. */
const LINE_BYTES = process.platform === "linux" ? 4094 : 1023;

const say = (frame) => process.stdout.write(`${JSON.stringify(frame)}\n`);

/** Whole lines only. Node's readline also yields an unfinished last line, and newer ones split at U+2028. */
async function* linesOf(stream) {
  let rest = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines;
  }
}

function run(program, args, input = "") {
  return new Promise((resolve, reject) => {
    const done = (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout);
    execFile(program, args, done)
      .stdin.on("error", () => {})
      .end(input);
  });
}

const tmux = (args, input) => run(tmuxPath, [...tmuxFlags, ...args], input);

function replace(path, text) {
  writeFileSync(`${path}.new`, text, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

/** The screen is a courtesy, so failing to keep it stops nothing. */
const keepScreen = () =>
  tmux(["capture-pane", "-p"])
    .then((screen) => replace(screenFile, screen))
    .catch(() => {});

let followed = null;
let lastSeen = null;

function look() {
  if (followed === null) return;
  try {
    const { status, waitingFor } = JSON.parse(readFileSync(followed, "utf8"));
    const seen = `${status} ${waitingFor}`;
    if (status && seen !== lastSeen) say({ kind: "status", status, waitingFor });
    lastSeen = seen;
  } catch {
    // There is no such file, or it is being written, in which case it changes again.
  }
}

function showsDialog() {
  look();
  return lastSeen?.startsWith("waiting") ?? false;
}

/** Claude Code gives its answer a moment before it is back at its prompt, and a suspend may follow at once. */
async function letWindDown() {
  look();
  for (
    const deadline = performance.now() + 3000;
    lastSeen?.startsWith("busy") && performance.now() < deadline;
    look()
  ) {
    await sleep(10);
  }
}

const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
let transcript = null;

/** Outlives the run, since Claude Code may write its last turn only as it exits. The next run counts that. */
const countedFile = `${screenFile}.counted`;

/** Claude Code tells no hook what a turn used, but writes it in its transcript, again for each block of a message. */
async function countTokens() {
  const size = transcript ? sizeOf(transcript.path) : 0;
  if (!transcript || size <= transcript.offset) return;
  const used = { inputTokens: 0, outputTokens: 0 };
  for await (const line of linesOf(createReadStream(transcript.path, { start: transcript.offset }))) {
    const end = transcript.offset + Buffer.byteLength(line) + 1;
    if (end > size) break;
    transcript.offset = end;
    const { id, usage } = (line.startsWith("{") && line.includes('"usage"') && JSON.parse(line).message) || {};
    if (!usage) continue;
    const now = {
      inputTokens: usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
      outputTokens: usage.output_tokens,
    };
    for (const name in used)
      used[name] += Math.max(0, now[name] - (id === transcript.last?.id ? transcript.last[name] : 0));
    transcript.last = { id, ...now };
  }
  if (used.inputTokens + used.outputTokens > 0) say({ kind: "usage", ...used });
  replace(countedFile, JSON.stringify(transcript));
}

let counting = Promise.resolve();

/** One count at a time. Like the screen, it is a courtesy. */
function tally() {
  counting = counting.then(countTokens).catch(() => {});
  return counting;
}

async function refuseLongLines(text) {
  if (text.split("\n").every((line) => Buffer.byteLength(line) <= LINE_BYTES)) return;
  const tty = (await tmux(["display-message", "-p", "#{pane_tty}"])).trim();
  if (/\s-icanon/.test(await run("/bin/sh", ["-c", 'stty -a <"$0"', tty]))) return;
  throw new Error(`this program's terminal takes at most ${LINE_BYTES} bytes on a line`);
}

const verbs = {
  async type({ text, keysFirst }) {
    try {
      await refuseLongLines(text);
      const first = keysFirst.length > 0 ? ["send-keys", ...keysFirst, ";"] : [];
      // A dialog may open at any moment, and Enter would answer it.
      if (showsDialog()) return say({ kind: "typed", error: null, unsent: text });
      await tmux([...first, "load-buffer", "-", ";", "paste-buffer", "-d", "-p"], text);
      if (showsDialog()) return say({ kind: "typed", error: null, unsent: text });
      await tmux(["send-keys", "Enter"]);
      say({ kind: "typed", error: null });
    } catch (error) {
      say({ kind: "typed", error: error.message });
    }
  },

  press: ({ key }) => tmux(["send-keys", key]),

  /** Leaves a file for a hook or an extension. */
  post: ({ name, value }) => replace(`post/${name}.json`, JSON.stringify(value)),

  /** Reports each change to the file in which a program says what it is doing. */
  follow({ path }) {
    if (followed) unwatchFile(followed);
    followed = path;
    watchFile(path, { interval: 200 }, look);
    look();
  },

  /** Reports the tokens of whatever is added to this transcript, from where the last run stopped counting. */
  async count({ path }) {
    if (path === transcript?.path) return;
    await tally();
    if (transcript) unwatchFile(transcript.path);
    const counted = existsSync(countedFile) ? JSON.parse(readFileSync(countedFile, "utf8")) : null;
    const goesOn = counted?.path === path && counted.offset <= sizeOf(path);
    transcript = goesOn ? counted : { path, offset: sizeOf(path), last: null };
    replace(countedFile, JSON.stringify(transcript));
    watchFile(path, { interval: 1000 }, tally);
  },

  /** Echoes a mark, after every report that was made before it. */
  async mark({ mark, afterMs, fence }) {
    const echo = () => {
      look();
      say({ kind: "mark", mark });
    };
    if (fence) await letWindDown().then(() => Promise.all([keepScreen(), tally()]));
    if (afterMs) setTimeout(echo, afterMs);
    else echo();
  },

  remember: ({ path }) => writeFileSync(path, ""),
};

// -D keeps the server in the foreground, so it is plainly part of the run.
const server = spawn(tmuxPath, ["-D", "-f", "tmux.conf", ...tmuxFlags.filter((flag) => flag !== "-N")], {
  stdio: ["ignore", "ignore", "inherit"],
});

let leaving = false;

server.on("exit", () => {
  if (leaving) process.exit(0);
  // The pane leaves both files when its program exits. The screen is all the stderr that such a program has.
  const code = existsSync("exit") ? Number(readFileSync("exit", "utf8")) : 1;
  const screen = existsSync("screen") ? readFileSync("screen", "utf8") : null;
  if (screen !== null) replace(screenFile, screen);
  process.stderr.write(`${screen?.trim() ?? "The tmux server ended. A terminal needs tmux 3.2 or later."}\n`);
  process.exit(code);
});

async function leave() {
  if (leaving) return;
  leaving = true;
  await Promise.all([keepScreen(), tally()]);
  server.kill();
}
process.on("SIGTERM", leave);

const listens = () =>
  tmux(["start-server"]).then(
    () => true,
    () => false,
  );
while (!existsSync("tmux.sock") || !(await listens())) await sleep(5);
await tmux(["new-session", "-d", "-x", "120", "-y", "40", "/bin/sh", "pane.sh", ";", "set", "-s", "exit-empty", "on"]);
say({ kind: "opened" });

for await (const line of linesOf(process.stdin)) {
  try {
    const request = JSON.parse(line);
    await verbs[request.do](request);
  } catch (error) {
    process.stderr.write(`torpor: ${error.message}\n`);
  }
}
await leave();
