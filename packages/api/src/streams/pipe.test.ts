import { MiB } from "@torpor/core/limits";
import { expect, test, vi } from "vitest";
import { pipe } from "./pipe.ts";

test("a reader that goes away closes the stream, even while nothing flows", async () => {
  const [close, leaving] = [vi.fn(), new AbortController()];
  const next = pipe(() => close, leaving.signal).next();
  leaving.abort();
  expect(await next).toMatchObject({ done: true });
  expect(close).toHaveBeenCalledOnce();
});

test("a reader that falls far behind gets what was kept, and then an error", async () => {
  const text = "x".repeat(MiB);
  let read = 0;
  const flood = pipe((inlet) => {
    for (let count = 0; count < 1000; count++) inlet.push({ text });
    return () => {};
  });
  await expect(async () => {
    for await (const _ of flood) read++;
  }).rejects.toThrow(/faster than it was read/);
  expect(read).toBe(17);
});
