import { MiB } from "@torpor/core/limits";
import { expect, test } from "vitest";
import { Signals } from "./signals.ts";

test("while a call is under way, live text is joined and bounded, and only the newest sample waits", async () => {
  const calls = [];
  const mutate = (signals) => new Promise((done) => calls.push({ signals, done }));
  const signals = new Signals({ link: { signal: { mutate } } });
  const progress = (text) => ({ type: "progress", address: "a", messageId: "m", text });
  signals.send(progress("first"));
  await expect.poll(() => calls.length).toBe(1);

  signals.send({ type: "sample", instances: ["old"] });
  for (let n = 0; n < 100; n++) signals.send(progress("x".repeat(MiB)));
  signals.send({ type: "answer", id: "1" });
  signals.send({ type: "sample", instances: ["new"] });
  calls[0].done();
  await expect.poll(() => calls.length).toBe(2);
  const [text, ...rest] = calls[1].signals;
  expect([text.text.length, rest]).toMatchObject([5 * MiB, [{ type: "answer" }, { instances: ["new"] }]]);
});
