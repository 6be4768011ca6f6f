// OMP loads this for one terminal run. It adds what the session is doing to the run's output, and takes
// requests from the files that the bridge leaves, so a message never mixes with what a person is typing.
import { randomUUID } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync, rmSync, watch } from "node:fs";
import { join } from "node:path";

const runDir = process.env.TORPOR_RUN_DIR;
const post = join(runDir, "terminal", "post");
const say = (frame) => appendFileSync(join(runDir, "out"), `${JSON.stringify(frame)}\n`);

/** What settles each open dialog, by its id. */
const dialogs = new Map();

/** Shows a dialog in Torpor too, and closes it in the terminal if Torpor answers first. Its options come last. */
function share(ui, method, optionsAt, describe) {
  // A handler gets a proxy, whose own dialogs would call back into these.
  const original = Object.getOwnPropertyDescriptor(ui, method)?.value?.bind(ui);
  if (!original) return;
  ui[method] = async (...args) => {
    const id = randomUUID();
    const closing = new AbortController();
    const options = args[optionsAt];
    args[optionsAt] = { ...options, signal: AbortSignal.any([closing.signal, options?.signal ?? []].flat()) };
    const decided = new Promise((resolve) => dialogs.set(id, resolve));
    say({ kind: "dialog", id, method, ...describe(...args) });
    try {
      return await Promise.race([decided, original(...args)]);
    } finally {
      closing.abort();
      dialogs.delete(id);
      say({ kind: "dialog", id, method: "cancel", targetId: id });
    }
  };
}

function shareDialogs(ui) {
  share(ui, "select", 2, (title, options) => ({ title, options: options.map((option) => option.label ?? option) }));
  share(ui, "confirm", 2, (title, message) => ({ title, message }));
  share(ui, "input", 2, (title) => ({ title }));
  share(ui, "askDialog", 1, (questions) => ({ questions }));
}

export default function torpor(pi) {
  let context = null;
  let compacting = false;
  let recheck;
  /** What a person runs with `!` or `$`, by the role of the message that records its end. No event does. */
  const commands = new Map();

  function runningCommands(entries) {
    for (const [id, { since }] of commands) {
      if (entries.some(({ message }) => message?.role === id && message.timestamp >= since)) commands.delete(id);
    }
    return [...commands].map(([id, { label }]) => ({ id, label }));
  }

  function tell(news) {
    const { sessionManager } = context;
    const entries = sessionManager.getEntries();
    const jobs = context.getAsyncJobSnapshot?.();
    const running = [...(jobs?.running ?? []).map(({ id, label }) => ({ id, label })), ...runningCommands(entries)];
    say({
      kind: "omp",
      session: sessionManager.getSessionId(),
      transcript: sessionManager.getSessionFile() ?? null,
      empty: !entries.some(({ type }) => type === "message"),
      working: compacting || !context.isIdle() || context.hasPendingMessages(),
      jobs: jobs === undefined ? null : running,
      delivering: Boolean(jobs?.delivery.queued || jobs?.delivery.delivering),
      ...news,
    });
    // A job that is cancelled by hand ends without an event too.
    clearTimeout(recheck);
    if (running.length > 0) recheck = setTimeout(tell, 2000);
  }

  /** A turn ends a moment before OMP is idle, and a suspend may follow at once. */
  function prove(fence, deadline) {
    if (context.isIdle() || performance.now() > deadline) tell({ fence });
    else setTimeout(prove, 10, fence, deadline);
  }

  function collect() {
    const names = readdirSync(post).filter((name) => name.endsWith(".json"));
    for (const name of names.sort()) {
      const { prompt, abort, fence, check, dialog, result } = JSON.parse(readFileSync(join(post, name), "utf8"));
      rmSync(join(post, name));
      if (prompt !== undefined) pi.sendUserMessage(prompt, context.isIdle() ? undefined : { deliverAs: "followUp" });
      else if (dialog !== undefined) dialogs.get(dialog)?.(result);
      else if (check !== undefined) tell({ check });
      else if (abort) {
        context.abort();
        // An approval's dialog outlasts its turn.
        for (const settle of dialogs.values()) settle(undefined);
      } else prove(fence, performance.now() + 3000);
    }
  }

  // A sub-agent loads this too, and has no user interface.
  const on = (name, describe) =>
    pi.on(name, (event, current) => {
      if (!current.hasUI) return;
      if (context === null) {
        watch(post, collect).unref();
        shareDialogs(current.ui);
      }
      context = current;
      tell(describe(event));
    });

  for (const name of ["session_start", "session_switch", "session_branch"]) on(name, () => commands.clear());
  on("agent_start", () => ({ turn: "started" }));
  on("agent_end", ({ willContinue }) => ({ turn: willContinue ? "continues" : "ended" }));
  on("message_end", ({ message }) => ({ message: message.role === "assistant" ? message : { role: message.role } }));
  on("tool_execution_start", ({ toolName }) => ({ tool: toolName }));
  on("user_bash", ({ command }) => void commands.set("bashExecution", { label: command, since: Date.now() }));
  on("user_python", ({ code }) => void commands.set("pythonExecution", { label: code, since: Date.now() }));
  on("auto_compaction_start", () => {
    compacting = true;
  });
  on("auto_compaction_end", () => {
    compacting = false;
  });
  pi.on("message_update", ({ assistantMessageEvent: { type, delta } }, { hasUI }) => {
    if (hasUI && type === "text_delta") say({ kind: "text", text: delta });
  });
}
