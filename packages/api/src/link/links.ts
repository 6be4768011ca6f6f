import type { Expectation } from "@torpor/core/lifecycle/words";
import type { Asks, Stream, StreamInput } from "@torpor/core/link/frames";

export interface StreamListener {
  data(text: string): void;
  /** Called at most once, and not after `close`. */
  closed(error: string | null): void;
}

export interface OpenStream {
  /** Any server can pass input to the stream by this id. */
  id: string;
  close(): void;
}

/** The way to any host, whichever server holds its link. */
export interface Links {
  /** Rejects with a CONFLICT if the host is unreachable or doesn't answer in time. */
  ask<Type extends keyof Asks>(
    host: string,
    ask: { type: Type } & Asks[Type]["ask"],
    timeoutMs?: number,
  ): Promise<Asks[Type]["answer"]>;
  open(host: string, stream: Stream, listener: StreamListener): OpenStream;
  input(id: string, input: StreamInput): void;
  /** Says that a message is probably coming. */
  expect(host: string, address: string, reason: Expectation, messageId?: string): void;
}
