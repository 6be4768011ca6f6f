import { explainNotServing } from "@torpor/core/lifecycle/explain";
import type { Signal, Stream, StreamInput } from "@torpor/core/link/frames";
import type { Engine } from "@torpor/host/engine/engine";
import { attachTerminal } from "./terminal.ts";

/** What a stream's implementation is given. It cleans up when `signal` aborts. */
export interface Channel {
  signal: AbortSignal;
  data(text: string): void;
  end(error: string | null): void;
  onInput: (input: StreamInput) => void;
}

/** The streams of one connection. They end with it. */
export class Streams {
  readonly #open = new Map<string, { channel: Channel; closing: AbortController }>();

  constructor(
    private readonly engine: Engine,
    private readonly send: (signal: Signal) => void,
  ) {}

  open(id: string, stream: Stream): void {
    const closing = new AbortController();
    const channel: Channel = {
      signal: closing.signal,
      data: (text) => {
        if (!closing.signal.aborted) this.send({ type: "data", id, text });
      },
      end: (error) => {
        if (!closing.signal.aborted) this.send({ type: "closed", id, error });
        this.close(id);
      },
      onInput: () => {},
    };
    this.#open.set(id, { channel, closing });
    this.#serve(id, stream, channel).catch((error) => channel.end(error.message));
  }

  input(id: string, input: StreamInput): void {
    this.#open.get(id)?.channel.onInput(input);
  }

  close(id: string): void {
    this.#open.get(id)?.closing.abort();
    this.#open.delete(id);
  }

  closeAll(): void {
    for (const id of this.#open.keys()) this.close(id);
  }

  async #serve(id: string, stream: Stream, channel: Channel): Promise<void> {
    const { engine } = this;
    const { address } = stream;
    const atClose = (cleanUp: () => void): void => channel.signal.addEventListener("abort", cleanUp);
    if (stream.type === "logs") {
      channel.data(engine.host.logs.tail(address, stream.lines));
      atClose(engine.host.logs.follow(address, channel.data));
      return;
    }
    const view = engine.view(address);
    const refusal = view ? explainNotServing(view) : `${address} is not on this host any more. Attach again.`;
    if (refusal !== null) throw new Error(refusal);
    engine.observe(address, { type: "attached", id, actor: stream.actor });
    atClose(() => engine.observe(address, { type: "detached", id }));
    atClose(
      engine.steps.afterEach(() => {
        if (engine.fleet.instance(address)?.attachments.some((attachment) => attachment.id === id)) return;
        channel.end(`${address} was stopped.`);
      }),
    );
    if (stream.type === "terminal") await attachTerminal(engine, stream, channel);
  }
}
