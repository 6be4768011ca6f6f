// A line-protocol agent that answers with the payload's `text`. Other fields make it act first, in this order:
//   stderr: "..."                    logs
//   emit: [frame or raw line, ...]   writes these
//   job: "name"                      reports a job, which finishes when that name is released
//   shell: "..."                     runs a command, whose output becomes the answer
//   ask: { title, cold_safe? }       asks a person; unless cold-safe, the decision becomes the answer
//   sleepMs: 100                     waits
//   hold: "name"                     waits until that name is released
//   exit: 1                          dies without answering
//   fail: "..."                      answers ok:false
import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const options = JSON.parse(process.argv[2]);
const file = (name) => `${process.env.AGENT_HOME}/${name}`;
const say = (frame) => console.log(typeof frame === "string" ? frame : JSON.stringify(frame));
const decisions = new Map();

async function released(name) {
  while (!existsSync(file(`released-${name}`))) await sleep(10);
}

const handlers = {
  async hello({ session }) {
    if (options.holdStart) await released(options.holdStart);
    if (session) say({ kind: "session", session });
    say({ v: 1, kind: "ready", ok: true, features: options.quiesce === false ? [] : ["quiesce"] });
  },

  async request({ id, trigger }) {
    const todo = trigger?.payload ?? {};
    let output = todo.text ?? "";
    if (todo.stderr) console.error(todo.stderr);
    for (const frame of todo.emit ?? []) say(frame);
    if (todo.job) {
      say({ kind: "job", job: todo.job, state: "started", label: todo.job });
      released(todo.job).then(() => say({ kind: "job", job: todo.job, state: "finished" }));
    }
    if (todo.shell) output = execSync(todo.shell, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
    if (todo.ask) {
      const approval = randomUUID();
      say({ kind: "approval", approval, options: [], cold_safe: false, ...todo.ask });
      if (!todo.ask.cold_safe) output = await new Promise((resolve) => decisions.set(approval, resolve));
    }
    if (todo.sleepMs) await sleep(todo.sleepMs);
    if (todo.hold) await released(todo.hold);
    if (todo.exit !== undefined) process.exit(todo.exit);
    say({ v: 1, kind: "response", id, ...(todo.fail ? { ok: false, error: todo.fail } : { ok: true, output }) });
  },

  decision({ approval, allow, text }) {
    decisions.get(approval)?.(`${allow ? "allowed" : "denied"}${text ? `: ${text}` : ""}`);
  },

  async quiesce({ fence }) {
    const answer = () => (existsSync(file("quiesce")) ? readFileSync(file("quiesce"), "utf8") : "quiescent");
    while (answer() === "hold") await sleep(10);
    if (answer() === "busy") say({ kind: "busy", fence, reason: "told to be busy" });
    else if (answer() === "fail") say({ kind: "quiescent", fence, ok: false, error: "told to fail its flush" });
    else say({ kind: "quiescent", fence });
  },
};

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
  const seen = { ...frame, pid: process.pid, key: process.env.AGENT_PERSIST_KEY };
  appendFileSync(file("frames.jsonl"), `${JSON.stringify(seen)}\n`);
  handlers[frame.kind]?.(frame);
}
process.exit();
