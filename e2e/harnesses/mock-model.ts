import { type ChatCompletionRequest, type ChatMessage, type FixtureResponse, LLMock } from "@copilotkit/aimock";

/** One request from a harness, whichever provider's API it came by. */
export interface ModelRequest {
  /** What the user's side has said since the model last spoke. */
  prompt: string;
  /** The result of the tool that the model has just called, if it has. */
  toolResult: string | null;
  /** The whole conversation as text, without the system prompt. */
  history: string;
  tools: string[];
}

interface ToolUse {
  call: string;
  input: unknown;
}

export type ModelReply =
  | { say: string }
  /** Runs a command with whichever shell tool the harness has. */
  | { run: string; background?: boolean }
  | ToolUse
  | { calls: ToolUse[] }
  | { refuse: number; message: string; type?: string; retryAfter?: number };

/** Returning nothing leaves the request to the built-in script. */
export type ModelScript = (request: ModelRequest) => ModelReply | undefined | Promise<ModelReply | undefined>;

export interface MockModel {
  url: string;
  /** Every request of a conversation so far. Side requests, such as for a title, are left out. */
  requests: ModelRequest[];
  /** Lets the turns that said `HOLD <name>` go on. */
  release(name: string): void;
  stop(): Promise<void>;
}

const usage = { input_tokens: 100, output_tokens: 10, prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

/**
 * A model on loopback that does what its prompt says:
 *
 *   RUN <command>          runs it, then says `done:<its output>`
 *   BACKGROUND <command>   starts it as a job
 *   CALL <tool> <json>     calls the tool whose name ends so
 *   HOLD <name>            says nothing until `release(name)`
 *   NEVERMIND              ignores what came before, such as a prompt whose turn was cut off
 *
 * Every answer ends in `saw:` and each `MARK…` word of the conversation, which shows what history came back.
 */
export async function startMockModel(script?: ModelScript): Promise<MockModel> {
  const requests: ModelRequest[] = [];
  const gates = new Map<string, { opened: Promise<void>; open: () => void }>();
  const gate = (name: string) => {
    if (!gates.has(name)) {
      let open = () => {};
      const opened = new Promise<void>((resolve) => {
        open = resolve;
      });
      gates.set(name, { opened, open });
    }
    return gates.get(name);
  };

  const mock = new LLMock({ port: 0, host: "127.0.0.1", journalMaxEntries: 1 });
  mock.addFixture({
    match: { predicate: () => true },
    response: async (raw) => {
      const request = summarise(raw);
      if (request.tools.length === 0) return { content: "A title", usage };
      requests.push(request);
      const hold = request.prompt.match(/\bHOLD (\w+)/)?.[1];
      if (hold) await gate(hold)?.opened;
      return respond((await script?.(request)) ?? obey(request), request.tools);
    },
  });
  await mock.start();
  return {
    url: mock.url,
    requests,
    release: (name) => gate(name)?.open(),
    stop: () => {
      for (const { open } of gates.values()) open();
      return mock.stop();
    },
  };
}

function obey({ prompt, toolResult, history }: ModelRequest): ModelReply {
  const saw = `saw:${[...new Set(history.match(/\bMARK[a-z0-9]+/g))].join(",")}`;
  const [, verb, rest = ""] = prompt.replace(/.*NEVERMIND/s, "").match(/^(RUN|BACKGROUND|CALL) (.*)$/m) ?? [];
  if (verb === undefined) return { say: toolResult === null ? saw : `done:${toolResult} ${saw}` };
  if (verb !== "CALL") return { run: rest, background: verb === "BACKGROUND" };
  const [name = "", ...json] = rest.split(" ");
  return { call: name, input: JSON.parse(json.join(" ") || "{}") };
}

function respond(reply: ModelReply, tools: string[]): FixtureResponse {
  if ("say" in reply) return { content: reply.say, usage };
  if ("refuse" in reply) {
    return { error: { message: reply.message, type: reply.type }, status: reply.refuse, retryAfter: reply.retryAfter };
  }
  const one = "run" in reply ? shellCall(reply.run, reply.background ?? false, tools) : reply;
  const toolCalls = ("calls" in one ? one.calls : [one]).map(({ call, input }) => ({
    name: tools.find((tool) => tool.endsWith(call)) ?? call,
    arguments: JSON.stringify(input),
  }));
  return { toolCalls, usage };
}

function shellCall(command: string, background: boolean, tools: string[]): ToolUse {
  if (tools.includes("Bash")) return { call: "Bash", input: { command, run_in_background: background } };
  if (tools.includes("exec_command")) {
    // Codex asks only about commands that are to leave its sandbox.
    const escalated = { sandbox_permissions: "require_escalated", justification: "The prompt says so" };
    const input = { cmd: command, login: false, yield_time_ms: background ? 250 : 30_000, ...escalated };
    return { call: "exec_command", input };
  }
  return { call: "bash", input: { command, description: "Runs it", ...(background && { async: true }) } };
}

function summarise({ messages, tools = [] }: ChatCompletionRequest): ModelRequest {
  const spoken = messages.filter(({ role }) => role !== "system");
  const latest = spoken.slice(spoken.findLastIndex(({ role }) => role === "assistant") + 1);
  const textOf = (some: ChatMessage[]) =>
    some
      .map(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join("\n") : content))
      .join("\n");
  const results = latest.filter(({ role }) => role === "tool");
  return {
    prompt: textOf(latest.filter(({ role }) => role === "user")),
    toolResult: results.length > 0 ? textOf(results) : null,
    history: textOf(spoken),
    tools: tools.map((tool) => tool.function.name),
  };
}
