// Claude Code runs this for each hook event of a terminal run. It adds the event to the run's output. For a
// permission it then waits for a decision, while Claude also asks in its terminal: the first answer counts.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const [output, post] = process.argv.slice(2);
const event = await json(process.stdin);
const key = randomUUID();
const frame = {
  ...event,
  prompt: event.prompt?.slice(0, 2000),
  kind: "claude",
  key,
  pid: Number(process.env.CLAUDE_PID),
};
appendFileSync(output, `${JSON.stringify(frame)}\n`);

if (event.hook_event_name === "PermissionRequest") {
  const file = `${post}/${key}.json`;
  while (existsSync(post) && !existsSync(file)) await sleep(100);
  const decision = JSON.parse(readFileSync(file, "utf8"));
  rmSync(file);
  if (decision) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } }));
}
