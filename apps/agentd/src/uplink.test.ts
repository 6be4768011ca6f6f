import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Journal } from "@torpor/host/journal/journal";
import { expect, onTestFinished, test, vi } from "vitest";
import { Uplink } from "./uplink.ts";

test("facts go up together once they are due and synced, for the price of one sync", async () => {
  const dir = mkdtempSync(join(tmpdir(), "torpor-uplink-"));
  const journal = new Journal(join(dir, "journal"), () => {});
  onTestFinished(() => {
    journal.close();
    rmSync(dir, { recursive: true });
  });
  const uplink = new Uplink(journal);
  const mutate = vi.fn(async ({ entries }) => ({ acked: entries.at(-1).seq }));
  uplink.connect({ client: { link: { report: { mutate } } }, failed: () => {} }, 0);

  uplink.record(["running"], false);
  await new Promise((resolve) => {
    journal.synced(resolve);
    journal.commit();
  });
  const synced = vi.spyOn(journal, "synced");
  uplink.record(["answered"], true);
  uplink.record([], true);
  journal.commit();
  expect(mutate).not.toHaveBeenCalled();

  await vi.waitUntil(() => !uplink.busy, { timeout: 30_000, interval: 5 });
  expect(mutate.mock.calls.map(([{ entries }]) => entries.flatMap(({ facts }) => facts))).toEqual([
    ["running", "answered"],
  ]);
  expect(synced).toHaveBeenCalledOnce();
});
