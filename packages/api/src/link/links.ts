import type { Asks, Orders, Signal, Stream, StreamInput } from "@torpor/core/link/frames";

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

export type Progress = Extract<Signal, { type: "progress" }>;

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
  expect(host: string, address: string): void;
  /** Passes an instance's live text to `listener` until the returned function is called. */
  onProgress(address: string, listener: (progress: Progress) => void): () => void;
  /** Whether this server holds the host's link. */
  holds(host: string): boolean;
  /** Hands over orders that were just committed, which spares the link a read of the tables. */
  offer(host: string, orders: Orders): void;
}
