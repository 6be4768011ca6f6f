import { afterAll, expect, test, vi } from "vitest";
import { applyManifest } from "../agents/apply.ts";
import { createTestPlane, person } from "../testing/plane.ts";
import { socketRouter } from "./socket-router.ts";

const { plane, api, close } = await createTestPlane();
afterAll(close);
const caller = person("admin");
await applyManifest(plane, caller, {
  path: "/a/agent.toml",
  source: '[agent]\nname="a"\n[run]\ncommand="cat"',
  timezone: "UTC",
});

function call(type, path, input, socket) {
  const signal = new AbortController().signal;
  return socketRouter._def.procedures[path]({
    type,
    path,
    signal,
    getRawInput: async () => input,
    ctx: { plane, caller, ...socket },
  });
}

test("a wait ends with its socket, and nothing more is run for that socket", async () => {
  const { id } = await api().messages.send({ address: "a" });
  const socket = new AbortController();
  const waiting = call("query", "messages.wait", { id }, { gone: socket.signal });
  socket.abort();
  await expect(waiting).rejects.toThrow(/called off/);
  await expect(call("mutation", "messages.cancel", { id }, { gone: socket.signal })).rejects.toThrow(
    /connection has ended/,
  );
});

test("a subscription is not read until its socket has room", async () => {
  const drained = vi.fn().mockResolvedValueOnce().mockRejectedValueOnce(new Error("no room"));
  const events = await call(
    "subscription",
    "events.follow",
    { since: 0 },
    { gone: new AbortController().signal, drained },
  );
  const items = events[Symbol.asyncIterator]();
  expect((await items.next()).value.id).toBe(1);
  await expect(items.next()).rejects.toThrow("no room");
  await items.return();
});
