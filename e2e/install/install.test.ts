import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Program } from "../rig/launch.ts";
import { Rig } from "../rig/rig.ts";
import { ownRig } from "../rig/vitest.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const user = process.getuid?.() === 0 ? "nobody" : undefined;
const output = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: ROOT, encoding: "utf8" });

// One folder for the repository and npm's cache, so that each package is downloaded once.
const machine = await Rig.create({ user, database: "fresh" });
const origin = join(machine.dir, "origin");
const clone = join(machine.dir, "clone");
const registry = output("npm", "config", "get", "registry").trim();

/** Starts a shell command as a user who isn't root, and has nothing but Node and a registry. */
function start(command: string, cwd = machine.dir): Program {
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  const ids = user && { uid: Number(output("id", "-u", user)), gid: Number(output("id", "-g", user)) };
  const env = { PATH, NODE_EXTRA_CA_CERTS, HOME: machine.dir, npm_config_registry: registry };
  return new Program(spawn("sh", ["-c", command], { cwd, env, ...ids }));
}

async function run(command: string, cwd?: string): Promise<string> {
  const { status, stdout, stderr } = await start(command, cwd).ended;
  expect(status, `${command}\n${stderr}`).toBe(0);
  return stdout;
}

async function expectDashboard(url: string): Promise<void> {
  const page = await (await fetch(url)).text();
  const script = /src="(\/_next\/[^"]+\.js)"/.exec(page)?.[1];
  expect((await fetch(`${url}${script}`)).headers.get("content-type")).toContain("javascript");
}

beforeAll(async () => {
  const files = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(origin, file));
  }
  machine.folder("origin");
  await run("git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test", origin);
  await run(`git clone -q ${origin} ${clone}`);
});

afterAll(() => machine.stop());

test("npm start in a fresh clone installs, builds, serves the examples, and dirties nothing", async () => {
  const started = start("exec npm start -- --port 0", clone);
  await new Promise((resolve, reject) => {
    started.child.stdout?.on("data", () => /torpor.js ls/.test(started.stdout) && resolve(null));
    started.ended.then(({ stderr }) => reject(new Error(stderr)));
  });
  await expectDashboard(/serving at (\S+)/.exec(started.stdout)?.[1] as string);

  const suggested = started.stdout.slice(started.stdout.indexOf("export TORPOR_HOME"));
  expect(await run(`set -e\n${suggested}`)).toMatch(/\.(md|ts):\d+\n.*\nlibrarian .* active/s);
  await run(`TORPOR_HOME=.torpor bin/torpor.js down`, clone);
  expect((await started.ended).status).toBe(0);
  expect(await run("git status --porcelain", clone)).toBe("");
});

test.each([
  ["the tarball", async () => join(clone, (await run("npm pack --silent", clone)).trim())],
  ["a git URL", async () => `git+file://${origin}`],
])("installed globally from %s, it serves the dashboard, and an agent goes cold and wakes", async (name, source) => {
  const prefix = machine.folder(name.replaceAll(" ", "-"));
  await run(`npm install --global --prefix ${prefix} ${await source()}`);
  // Nothing may lead back to a checkout, or to npm's temporary clone.
  rmSync(clone, { recursive: true, force: true });
  const installed = join(prefix, "lib/node_modules/torpor");
  expect(lstatSync(installed).isDirectory()).toBe(true);
  expect(readdirSync(join(installed, "node_modules")).sort()).toEqual([
    "@electric-sql",
    "@koromix",
    "@lydell",
    "koffi",
  ]);
  expect(JSON.parse(readFileSync(join(installed, "dist/agent.schema.json"), "utf8"))).toHaveProperty(
    "properties.agent",
  );

  const rig = await ownRig({ user, database: "fresh", bin: join(prefix, "bin/torpor") });
  await expectDashboard((await rig.up()).url);
  await rig.scripted("sleeper", { manifest: { lifecycle: { idle_timeout_seconds: 0.2 } } });
  expect((await rig.cli("send", "sleeper", "one")).stdout).toBe("one\n");
  await rig.until("sleeper", "cold");
  expect(await rig.json("send", "sleeper", "two")).toMatchObject({ output: "two", generation: 2 });
});
