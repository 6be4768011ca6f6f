import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { baseEnvironment, inheritable, runVariables } from "./environment.ts";

const settings = { HOME: "/home/a", CLAUDE_CONFIG_DIR: "/c", CLAUDE_CODE_USE_BEDROCK: "1", CODEX_HOME: "/x" };

test("nesting markers, Torpor's variables and an outer run's are stripped, and a user's settings kept", () => {
  const outer = {
    CLAUDECODE: "1",
    CLAUDE_CODE_CHILD_SESSION: "1",
    CLAUDE_CODE_SESSION_ID: "s",
    CODEX_THREAD_ID: "t",
    TORPOR_HOST_TOKEN: "secret",
    TORPOR_DATABASE_URL: "postgres://secret",
    AGENT_TRIGGER_PAYLOAD: "{}",
    AGENT_LIFECYCLE: "persistent",
    "BASH_FUNC_x%%": "() { :; }",
  };
  expect(inheritable({ ...outer, ...settings })).toEqual(settings);
});

test("without inherit an agent gets only its extras, Torpor's variables and a usable PATH", () => {
  const host = { home: join(tmpdir(), "no-such-home"), inherited: settings, binDir: "/t/bin", dryRun: false };
  const spec = { name: "a", home: "/a", secrets: [], env: { inherit: false, extra: { X: "1", AGENT_NAME: "b" } } };
  expect(baseEnvironment(spec, host)).toEqual({
    X: "1",
    PATH: "/t/bin:/usr/local/bin:/usr/bin:/bin",
    AGENT_NAME: "a",
    AGENT_HOME: "/a",
    AGENT_DRY_RUN: "false",
  });
});

test.each([
  [null, "default"],
  [{ trigger: { source: "cli" }, schedule: null }, "trigger-cli"],
  [{ trigger: null, schedule: { id: "s", args: ["--Period", "last-week", "../a b/"] } }, "period_last-week_a_b"],
])("the slug of %j is %s", (mail, slug) => {
  expect(runVariables({ key: "default", mail }, 0).AGENT_SLUG).toBe(slug);
});
