// The command of a terminal run. It keeps the run's tmux server as its child, and does what the driver asks on
// stdin, one JSON line at a time. Since it speaks only through stdin and stdout, a new agentd can adopt it.
import { execFile, spawn } from "node:child_process";
import { existsSync, readFileSync, unwatchFile, watchFile, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { followTranscript, isWrittenUp, tally, turnStopped } from "./claude-transcript.mjs";
import { allowTimeFor, linesOf, replace, say } from "./io.mjs";

const [folder, screenFile, tmuxPath, ...tmuxFlags] = process.argv.slice(2);
process.chdir(folder);

/** A terminal that edits lines by itself drops whatever a line has past this. */
const LINE_BYTES = process.platform === "linux" ? 4094 : 1023;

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

/** The screen is a courtesy, so failing to keep it stops nothing. */
const keepScreen = () =>
  tmux(["capture-pane", "-p"])
    .then((screen) => replace(screenFile, screen))
    .catch(() => {});

let followed = null;
let followedPid = null;
let lastSeen = null;

function lives(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function look() {
  if (followed === null) return;
  try {
    const { status, waitingFor, version } = JSON.parse(readFileSync(followed, "utf8"));
    const seen = `${status} ${waitingFor}`;
    if (status && seen !== lastSeen) say({ kind: "status", status, waitingFor, version });
    lastSeen = seen;
  } catch {
    // There is no such file, or it is being written, in which case it changes again.
  }
}

function showsDialog() {
  look();
  return lastSeen?.startsWith("waiting") ?? false;
}

/** Claude Code gives its answer a moment before it is back at its prompt, and writes its transcript later still. */
async function windDown() {
  await allowTimeFor(() => {
    look();
    return !lastSeen?.startsWith("busy");
  });
  await allowTimeFor(isWrittenUp);
  await keepScreen();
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
  follow({ path, pid }) {
    if (followed) unwatchFile(followed);
    followed = path;
    followedPid = pid;
    watchFile(path, { interval: 200 }, look);
    look();
  },

  count: ({ path }) => followTranscript(path, `${screenFile}.counted`),
  stopped: turnStopped,

  /** Echoes a mark, after every report that was made before it. */
  async mark({ mark, afterMs, fence }) {
    const echo = () => {
      look();
      say({ kind: "mark", mark });
    };
    if (fence) await windDown();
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

server.on("exit", async () => {
  if (leaving) {
    // Claude Code writes what the run has cost as it exits.
    const deadline = performance.now() + 1000;
    while (followedPid && lives(followedPid) && performance.now() < deadline) await sleep(10);
    await tally();
    process.exit(0);
  }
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
  await keepScreen();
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
