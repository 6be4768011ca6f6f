import type { Socket } from "node:net";
import type { WebSocket } from "ws";

/** The frames of one tick leave in one write, so that a batch of orders wakes its host once. */
export function coalesceWrites(ws: WebSocket, wire: Socket): void {
  const send = ws.send.bind(ws) as (...frame: unknown[]) => void;
  ws.send = (...frame: unknown[]): void => {
    if (wire.writableCorked === 0) {
      wire.cork();
      process.nextTick(() => wire.uncork());
    }
    send(...frame);
  };
}
