import { execSync } from "node:child_process";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { openSource } from "../processes/open-source.ts";
import { openTerminal } from "./stream.ts";

const patiently = { timeout: 60_000 };

async function openShell() {
  const seen = { text: "", closed: false };
  const terminal = await openTerminal({
    runDir: "",
    shell: true,
    cwd: tmpdir(),
    env: { PATH: process.env.PATH ?? "", SHELL: "/bin/sh" },
    columns: 80,
    rows: 24,
    onData: (text) => (seen.text += text),
    onClose: () => (seen.closed = true),
  });
  onTestFinished(() => terminal.close());
  return { terminal, seen };
}

test("a shell gets keys and sizes in order, and its exit closes the stream after its last words", async () => {
  const { terminal, seen } = await openShell();
  terminal.resize(100, 30);
  terminal.write("stty size; exit\r");
  await expect.poll(() => seen.closed, patiently).toBe(true);
  expect(seen.text).toContain("30 100");
});

test("closing hangs up on the shell, and meanwhile no other child inherits its terminal", async () => {
  const { terminal, seen } = await openShell();
  terminal.write("echo pid=$$.\r");
  await expect.poll(() => seen.text, patiently).toMatch(/pid=\d+\./);
  expect(execSync("ls -l /dev/fd/", { encoding: "utf8" })).not.toContain("ptmx");

  terminal.close();
  const source = await openSource(null);
  const pid = Number(/pid=(\d+)\./.exec(seen.text)?.[1]);
  await expect.poll(async () => (await source.read([pid])).size, patiently).toBe(0);
});
