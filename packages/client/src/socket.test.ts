import { once } from "node:events";
import { HEARTBEAT_HEADER } from "@torpor/core/link/frames";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { openSocket } from "./socket.ts";

test("a silent server is given up after three of the heartbeats that it named", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("headers", (headers) => headers.push(`${HEARTBEAT_HEADER}: 1000`));
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });

  const socket = await openSocket({ url: `http://127.0.0.1:${server.address().port}`, token: "any" });
  // The first beat hears the handshake.
  vi.advanceTimersByTime(4 * 1000);
  expect((await socket.closed).message).toMatch(/: the connection closed\.$/);
});
