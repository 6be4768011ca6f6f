import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../rig/leftovers.ts";
import { until } from "../rig/until.ts";
import { sharedRig } from "../rig/vitest.ts";

const rig = await sharedRig();

/** An `always` agent in sh. `hello` and `request` run on each of those frames, with the line in `$line`. */
const declare = (name, { hello = ":", request = ":" } = {}) =>
  rig.apply(name, {
    manifest: { lifecycle: { residency: "always" } },
    script: `while read -r line; do case $line in
      *'"kind":"hello"'*) ${hello}; echo '{"kind":"ready","ok":true}' ;;
      *'"kind":"request"'*) ${request}; echo '{"output":"ok"}' ;;
    esac; done`,
  });

async function prove(...args) {
  const { status, stdout } = await rig.cli("prove", ...args, "--json");
  const proof = JSON.parse(stdout);
  const named = (passed) => proof.checks.filter((check) => check.passed === passed).map(({ name }) => name);
  return { status, proof, failed: named(false), skipped: named(null) };
}

const scratchCopies = async () => (await rig.api.agents.list.query()).filter(({ spec }) => spec.scratch);

test("a plain command passes what applies to it, and the real instance is not touched", async () => {
  const folder = await declare("plain", {
    request: 'cd "$AGENT_HOME" && test -e agent.toml && echo "$AGENT_PERSIST_KEY" >>link || exit',
  });
  writeFileSync(join(folder, "state"), "real");
  symlinkSync(join(folder, "state"), join(folder, "link"));
  const { pid } = await rig.until("plain", "active");
  const { status, proof, skipped } = await prove("plain");

  expect({ status, passed: proof.passed }).toEqual({ status: 0, passed: true });
  expect(skipped).toEqual(["continuity", "working-state", "tool-call", "authentication", "mcp"]);
  expect(await rig.show("plain")).toMatchObject({ pid, generation: 1 });
  expect(await rig.api.messages.list.query({ address: "plain" })).toEqual([]);
  expect(readFileSync(join(folder, "state"), "utf8")).toBe("real");
  await until("its folders to go", () => readdirSync(join(rig.home, "scratch")).length === 0);
  expect(await scratchCopies()).toEqual([]);
  expect(await rig.api.proofs.list.query({ agent: "plain" })).toEqual([proof]);
});

test("the copy runs sidecars only while the real agent can't", async () => {
  const sidecars = [{ command: "sleep", args: ["600"] }];
  await rig.scripted("served", { manifest: { sidecars } });
  const processes = async () => (await prove("served")).proof.cycles[0].freed.processes;
  expect((await rig.api.proofs.warning.query({ agent: "served" })).warning).toContain("torpor pause served");
  const without = await processes();
  await rig.api.agents.pause.mutate({ name: "served" });
  expect(await processes()).toBeGreaterThan(without);
});

test("a command that resumes its session has continuity", async () => {
  await declare("steady", { hello: `echo '{"kind":"session","session":"one"}'` });
  const { stdout, status } = await rig.cli("prove", "steady", "--cycles", "2");
  expect(stdout).toMatch(/continuity +passed +The conversation came back in 4 of 4 cycles/);
  expect(stdout).toMatch(/^large +2 /m);
  expect(status).toBe(0);
});

test("an agent that forgets fails on continuity", async () => {
  await declare("forgets", { hello: `echo '{"kind":"session","session":"'$$'"}'` });
  expect(await prove("forgets")).toMatchObject({ status: 1, failed: ["continuity"] });
});

test("an agent that doesn't confirm its session after the wake fails on continuity", async () => {
  await declare("silent", {
    hello: `case $line in *session*) ;; *) echo '{"kind":"session","session":"one"}' ;; esac`,
  });
  expect(await prove("silent")).toMatchObject({ status: 1, failed: ["continuity"] });
});

test("an agent that leaks a process fails on survivors, and the proof clears up after it", async () => {
  const leaked = join(rig.dir, "leaked");
  await declare("leaks", { request: `(nohup sleep 600 >/dev/null 2>&1 & echo $! >${leaked})` });
  const { status, failed, proof } = await prove("leaks");

  expect({ status, failed }).toEqual({ status: 1, failed: ["survivors"] });
  expect(proof.checks[1].detail).toContain("sleep 600");
  expect(isAlive(Number(readFileSync(leaked, "utf8")))).toBe(false);
});

test("an agent that never gets ready fails on readiness, with its stderr", async () => {
  await rig.apply("broken", { manifest: { lifecycle: { residency: "on-demand" } }, script: "echo no key >&2; exit 1" });
  const { failed, proof } = await prove("broken");
  expect(failed).toEqual(["readiness"]);
  expect(proof.checks[2].detail).toContain("no key");
});

test("a proof that is cancelled leaves no scratch copy, and a reload meanwhile passes it over", async () => {
  await declare("stuck", { request: "sleep 600" });
  const { id } = await rig.api.proofs.start.mutate({ agent: "stuck" });
  await until("its first message", async () => (await rig.api.proofs.get.query({ id })).doing?.startsWith("Opening"));
  expect(await rig.cli("reload")).toMatchObject({ status: 0, stderr: "" });

  expect(await rig.api.proofs.cancel.mutate({ id })).toMatchObject({ status: "abandoned", passed: false });
  expect(await scratchCopies()).toEqual([]);
});

test("a one-shot agent is refused", async () => {
  await rig.apply("once", { script: "echo hi" });
  expect(await rig.cli("prove", "once")).toMatchObject({ status: 2, stderr: expect.stringContaining("one-shot") });
});
