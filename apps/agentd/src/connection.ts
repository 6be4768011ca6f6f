import type { Socket } from "@torpor/client/socket";
import type { Down, Hello, Signal } from "@torpor/core/link/frames";
import type { Engine } from "@torpor/host/engine/engine";
import { answer } from "./asks.ts";
import { Signals } from "./signals.ts";
import { Streams } from "./streams.ts";
import type { Uplink } from "./uplink.ts";

export interface Connection {
  signal(signal: Signal): void;
  /** Resolves with why it ended. */
  ended: Promise<unknown>;
  close(): void;
}

export interface ConnectionListener {
  /** The snapshot has arrived. */
  established(): void;
  removed(): void;
}

/** Speaks the link over one socket, until that fails or the two ends are out of step. */
export function converse(
  socket: Socket,
  hello: Hello,
  engine: Engine,
  uplink: Uplink,
  listener: ConnectionListener,
): Connection {
  const { client } = socket;
  const signals = new Signals(client);
  const streams = new Streams(engine, (signal) => signals.send(signal));
  let why: unknown = null;
  const failed = (error: unknown): void => {
    why ??= error;
    socket.close();
  };

  function take(frame: Down): void {
    switch (frame.type) {
      case "heartbeat":
        break;
      case "expect":
        engine.expect(frame);
        break;
      case "ask":
        answer(engine, frame.ask).then(
          (value) => signals.send({ type: "answer", id: frame.id, value, error: null }),
          (error) => signals.send({ type: "answer", id: frame.id, value: null, error: error.message }),
        );
        break;
      case "open":
        streams.open(frame.id, frame.stream);
        break;
      case "input":
        streams.input(frame.id, frame.input);
        break;
      case "close":
        streams.close(frame.id);
        break;
      case "removed":
        listener.removed();
        break;
      default:
        if (engine.intend(frame) === "gap") failed(new Error("An order went missing on the way."));
        else if (frame.type === "snapshot") {
          uplink.connect({ client, failed }, frame.acked);
          listener.established();
        }
    }
  }

  client.link.connect.subscribe(hello, {
    onData: (frame) => why === null && take(frame as Down),
    onError: failed,
    onComplete: () => failed(new Error("The control plane ended the link.")),
  });
  const ended = socket.closed.then((error) => {
    uplink.disconnect();
    streams.closeAll();
    return why ?? error;
  });
  return { signal: (signal) => signals.send(signal), ended, close: () => socket.close() };
}
