import { once } from "node:events";
import { HEARTBEAT_MS } from "@torpor/core/link/frames";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { openSocket } from "./socket.ts";

test("a socket that gets no ping still shows that it is there, and in the end gives the server up", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  const accepted = once(server, "connection");
  const socket = await openSocket({ url: `http://127.0.0.1:${server.address().port}`, token: "test" });
  const [peer] = await accepted;

  vi.advanceTimersByTime(HEARTBEAT_MS);
  await once(peer, "pong");
  vi.advanceTimersByTime(3 * HEARTBEAT_MS);
  expect((await socket.closed).message).toMatch(/connection closed/);
});
