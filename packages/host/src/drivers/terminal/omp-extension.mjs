// OMP loads this for one terminal run. It adds what the session is doing to the run's output, and takes
// requests from the files that the bridge leaves, so a message never mixes with what a person is typing.
import { appendFileSync, readdirSync, readFileSync, rmSync, watch } from "node:fs";
import { join } from "node:path";

const runDir = process.env.TORPOR_RUN_DIR;
const post = join(runDir, "terminal", "post");

export default function torpor(pi) {
  let context = null;
  let compacting = false;
  let recheck;

  function tell(news) {
    const { sessionManager } = context;
    const jobs = context.getAsyncJobSnapshot?.();
    const frame = {
      kind: "omp",
      session: sessionManager.getSessionId(),
      transcript: sessionManager.getSessionFile() ?? null,
      empty: !sessionManager.getEntries().some(({ type }) => type === "message"),
      working: compacting || !context.isIdle() || context.hasPendingMessages(),
      jobs: jobs === undefined ? null : (jobs?.running ?? []).map(({ id, label }) => ({ id, label })),
      delivering: Boolean(jobs?.delivery.queued || jobs?.delivery.delivering),
      ...news,
    };
    appendFileSync(join(runDir, "out"), `${JSON.stringify(frame)}\n`);
    // A job that is cancelled by hand ends without an event.
    clearTimeout(recheck);
    if (frame.jobs?.length) recheck = setTimeout(tell, 5000);
  }

  function collect() {
    for (const name of readdirSync(post)
      .filter((each) => each.endsWith(".json"))
      .sort()) {
      const { prompt, abort, fence } = JSON.parse(readFileSync(join(post, name), "utf8"));
      rmSync(join(post, name));
      if (prompt !== undefined) pi.sendUserMessage(prompt, context.isIdle() ? undefined : { deliverAs: "followUp" });
      else if (abort) context.abort();
      else tell({ fence });
    }
  }

  // A sub-agent loads this too, and has no user interface.
  const on = (name, describe) =>
    pi.on(name, (event, current) => {
      if (!current.hasUI) return;
      if (context === null) watch(post, collect).unref();
      context = current;
      tell(describe(event));
    });

  for (const name of ["session_start", "session_switch", "session_branch"]) on(name, () => ({}));
  on("agent_start", () => ({ turn: "started" }));
  on("agent_end", ({ willContinue }) => ({ turn: willContinue ? "continues" : "ended" }));
  on("message_end", ({ message }) => ({ message: message.role === "assistant" ? message : { role: message.role } }));
  on("tool_execution_start", ({ toolName }) => ({ tool: toolName }));
  on("tool_approval_requested", ({ toolName }) => ({ asking: toolName }));
  on("tool_approval_resolved", () => ({ asking: null }));
  on("auto_compaction_start", () => {
    compacting = true;
  });
  on("auto_compaction_end", () => {
    compacting = false;
  });
}
