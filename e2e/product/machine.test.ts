import { spawn } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { judgeVersion } from "@torpor/core/doctor/versions";
import type { Unmanaged } from "@torpor/core/link/frames";
import { parseManifest } from "@torpor/core/manifest/parse";
import { afterAll, expect, test } from "vitest";
import { dependencies as pins } from "../harnesses/package.json";
import { isAlive } from "../rig/leftovers.ts";
import { Rig } from "../rig/rig.ts";
import { until } from "../rig/until.ts";

// No server is started.
const rig = await Rig.create({ database: "fresh" });
afterAll(() => rig.stop());

test.concurrent("scan lists an unmanaged agent and its dev server with no server, shows no secret, and writes a manifest", async () => {
  const folder = rig.folder("project");
  writeFileSync(join(folder, "vite"), "sleep 600; :\n");
  writeFileSync(join(folder, "claude"), "sh ./vite --password hunter2 & sleep 600; :\n");
  const options = { cwd: folder, env: { PATH: process.env.PATH }, stdio: "ignore" } as const;
  const pid = spawn("sh", ["./claude", "--api-key", "hunter2"], options).pid as number;

  const found = await until("the whole tree", async () =>
    (await rig.json<Unmanaged[]>("scan")).find(
      (each) => each.pid === pid && each.processes === 2 && each.devServers[0],
    ),
  );
  expect(found).toMatchObject({ harness: "claude-code", folder, devServers: [{ command: "vite" }] });
  expect(found.pssBytes).toBeGreaterThan(0);

  const { stdout, stderr } = await rig.cli("scan", "--write", "agents/coder", "--pid", `${pid}`);
  expect(stdout).toMatch(/upper bound/);
  expect(stdout + stderr + JSON.stringify(found)).not.toContain("hunter2");
  const path = join(rig.dir, "agents/coder/agent.toml");
  const { spec } = parseManifest({ path, source: readFileSync(path, "utf8"), timezone: "UTC" });
  expect(spec).toMatchObject({ driver: "claude-code", workingDir: folder });
  expect((await rig.cli("scan", "--write", "agents/coder", "--pid", `${pid}`)).status).toBe(2);
  expect(isAlive(pid)).toBe(true);
});

test.concurrent("service install keeps the token private, and refuses what couldn't work before it writes", async () => {
  const env = { TORPOR_HOST_TOKEN: "host_secret" };
  const install = (url: string, options: object, ...more: string[]) =>
    rig.spawn(["service", "install", "--server", url, "--json", ...more], options).ended;

  const dry = await install("https://torpor.example.com", { env }, "--dry-run");
  const { path } = JSON.parse(dry.stdout);
  expect(dry.stdout).not.toContain("host_secret");
  expect((await install("https://torpor.example.com", {})).status).toBe(2);
  expect((await install("http://torpor.example.com", { env })).status).toBe(2);
  expect([path.startsWith(rig.dir), existsSync(path)]).toEqual([true, false]);

  expect((await install("https://torpor.example.com", { env })).status).toBe(0);
  const secretsFile = /^EnvironmentFile=(.*)$/m.exec(readFileSync(path, "utf8"))?.[1] ?? path;
  expect(readFileSync(secretsFile, "utf8")).toContain("host_secret");
  expect(statSync(secretsFile).mode & 0o777).toBe(0o600);
  expect((await install("https://torpor.example.com", { env, home: rig.folder("other") })).stderr).toMatch(/--name/);
});

test.concurrent("a service keeps how its server is reached, and whom it trusts", async () => {
  const args = ["--listen", "0.0.0.0", "--tls-cert", "chain.pem", "--tls-key", "key.pem", "--dry-run"];
  const { stdout } = await rig.spawn(["service", "install", ...args], { env: { NODE_EXTRA_CA_CERTS: "ca.pem" } }).ended;
  for (const name of ["chain", "key", "ca"]) expect(stdout).toContain(join(rig.dir, `${name}.pem`));
  expect(stdout).toContain("0.0.0.0");
});

test.each([
  ["claude-code", "@anthropic-ai/claude-code"],
  ["codex", "@openai/codex"],
  ["omp", "@oh-my-pi/pi-coding-agent"],
])("the version of %s that doctor calls tested is the pinned one", (driver, name) => {
  const { message } = judgeVersion("here", { name: "coder", driver, command: "it" }, pins[name]);
  expect(message).toBe(`here has it ${pins[name]}.`);
});

test.concurrent("report is refused outside a terminal run", async () => {
  expect(await rig.cli("report", "idle")).toMatchObject({ status: 2, stderr: expect.stringContaining("terminal") });
});
