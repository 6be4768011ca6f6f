import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { sharedRig } from "../rig/vitest.ts";
import { startMockModel } from "./mock-model.ts";
import { manifestFor, prepareHarness } from "./pinned.ts";

const rig = await sharedRig();
const model = await startMockModel();
afterAll(() => model.stop());

async function declare(name, { driver = "claude-code", args = [] } = {}) {
  const home = rig.folder(`${name}-home`);
  const harness = prepareHarness(driver, { home, modelUrl: model.url, mcpPidFile: join(home, "mcp.pids") });
  harness.args.push(...args);
  await rig.apply(name, { manifest: manifestFor(name, harness, '[lifecycle]\nresidency = "on-demand"') });
  return harness;
}

async function prove(...args) {
  const { status, stdout, stderr } = await rig.cli("prove", ...args, "--json", "--timeout", "100s");
  // It was still waiting, and stderr says what for.
  if (!stdout) throw new Error(stderr);
  const proof = JSON.parse(stdout);
  const named = (passed) => proof.checks.filter((check) => check.passed === passed).map(({ name }) => name);
  return { status, stderr, proof, failed: named(false), skipped: named(null) };
}

test("Claude Code passes every check, in a scratch copy that is gone afterwards", async () => {
  const { cwd } = await declare("claude");
  const { status, stderr, proof, failed, skipped } = await prove("claude", "--cycles", "2");

  expect({ failed, skipped, status }, JSON.stringify(proof.checks)).toEqual({ failed: [], skipped: [], status: 0 });
  expect(stderr).toContain("It will spend tokens");
  expect(proof.sizes).toMatchObject([
    { size: "small", cycles: 2, drift: { coldMs: expect.any(Number) } },
    { size: "large", cycles: 2 },
  ]);
  expect(readdirSync(cwd)).toEqual([]);
  expect(await rig.api.instances.list.query()).toMatchObject([{ address: "claude", generation: 0 }]);
});

test("Codex passes too, with the proof's own commands allowed", async () => {
  await declare("codex", { driver: "codex" });
  const { proof } = await prove("codex");
  expect(proof.passed, JSON.stringify(proof.checks)).toBe(true);
});

test("an MCP server that doesn't come back fails that check alone", async () => {
  const once = join(rig.folder("once"), "started");
  const server = `${process.execPath} ${join(import.meta.dirname, "mcp-server.mjs")} ${once}`;
  const mcpServers = { flaky: { command: "sh", args: ["-c", `test ! -e ${once} && exec ${server}`] } };
  await declare("flaky", { args: ["--mcp-config", JSON.stringify({ mcpServers })] });

  const { status, failed, proof } = await prove("flaky");
  expect(existsSync(once)).toBe(true);
  expect({ status, failed }, JSON.stringify(proof.checks)).toEqual({ status: 1, failed: ["mcp"] });
});
