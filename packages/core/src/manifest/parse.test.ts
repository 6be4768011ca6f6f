import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { minutes } from "../time.ts";
import { ManifestError, parseManifest, parseNotifiers } from "./parse.ts";
import { redactAgent } from "./redact.ts";
import { manifestJsonSchema } from "./schema.ts";

const path = "/agents/scribe/agent.toml";
const base = '[agent]\nname = "scribe"\n[run]\ncommand = "sh"\n';
const harness = '[agent]\nname = "scribe"\n[run]\ndriver = "claude-code"\n';
const parse = (source: string) => parseManifest({ path, source, timezone: "Asia/Tokyo" });
const seeded = { seed: 7, numRuns: 200 };

describe("defaults", () => {
  test("a command is a one-shot with limits", () => {
    expect(parse(base).spec).toMatchObject({
      home: "/agents/scribe",
      workingDir: "/agents/scribe",
      env: { inherit: true },
      policy: {
        residency: "oneshot",
        requestTimeoutMs: minutes(30),
        maxInvocations: 120,
        maxInstances: 8,
        idleTimeoutMs: minutes(30),
        startupTimeoutMs: 30_000,
        reapAfterMs: null,
      },
      gateway: { maxConcurrent: 4, overflow: "queue", maxQueued: 64, perMinute: 30 },
    });
  });

  test("a harness is always on, and nothing limits it", () => {
    expect(parse(harness).spec).toMatchObject({
      command: "claude",
      policy: { residency: "always", requestTimeoutMs: null, maxInvocations: null, maxInstances: null },
      gateway: { maxConcurrent: null, maxQueued: 64, perMinute: null },
    });
  });

  test("zero lifts the quota and the rate limit", () => {
    const { spec } = parse(`${base}[lifecycle]\nmax_invocations = 0\n[gateway]\nper_minute = 0`);
    expect([spec.policy.maxInvocations, spec.gateway.perMinute]).toEqual([null, null]);
  });

  test("a schedule takes its retries from [defaults], and its time zone from whoever applied it", () => {
    const { spec } = parse(
      `${harness}[defaults]\nmax_retries = 1\n[[schedules]]\nid = "am"\ntype = "cron"\nhours = [8, 9]\nweekdays = [0, 6]\nretry_backoff_minutes = [0.5]`,
    );
    expect(spec.schedules).toMatchObject([
      {
        timing: { expression: "0 8,9 * * 0,6", timezone: "Asia/Tokyo" },
        text: "Scheduled run: am",
        maxAttempts: 1,
        backoffMs: [30_000],
        staleAfterMs: minutes(120),
      },
    ]);
  });
});

test.each([
  ['working_dir = "./out/"', { workingDir: "/agents/scribe/out" }],
  ['working_dir = "~/out"', { workingDir: "~/out" }],
  [
    'working_dir = "web"\n[workspace]\ngit = "../app"',
    { workingDir: "web", workspace: { git: "/agents/scribe/../app" } },
  ],
  ['[workspace]\ngit = "git@example.com:app.git"', { workspace: { git: "git@example.com:app.git" } }],
  ['driver = "claude-code"\nask_tools = ["Bash"]', { askTools: ["Bash"] }],
])("%j is resolved", (more, expected) => {
  expect(parse(base + more).spec).toMatchObject(expected);
});

test("dotagent's parts are accepted, with a warning for each that does nothing", () => {
  const { spec, warnings } = parse(`[agent]
name = "scribe"
monitor = false
[run]
command = "sh"
[lifecycle]
mode = "persistent"
[security]
network = "deny"
[[on_failure]]
plugin = "pager"
[[notifiers]]
driver = "pushover"
user = "me"
[[schedules]]
id = "weekly"
type = "interval"
interval_minutes = 10080`);
  expect(spec).toMatchObject({ policy: { residency: "on-demand" }, notifiers: [], schedules: [{ manual: true }] });
  expect(warnings).toEqual([
    expect.stringContaining(`${path}:8: [security] is ignored`),
    expect.stringContaining(`${path}:10: [[on_failure]] is ignored`),
    expect.stringContaining(`${path}:13: The notifier driver "pushover" is ignored`),
  ]);
});

test.each([
  [
    `${harness}[lifecycle]\nidle_timeout_seconds = 60`,
    ":6: idle_timeout_seconds does nothing while residency is always",
  ],
  [base.replace('"sh"', '"python3 bin/agent.py"'), ":4: No shell reads command"],
  [`${base}[[sidecars]]\ncommand = "bin/dev --port 3000"`, ":6: No shell reads command"],
  [base.replace('"sh"', '"/Applications/My Tools/agent"'), null],
])("a likely slip gets a warning (%#)", (source, words) => {
  expect(parse(source).warnings).toEqual(words ? [expect.stringContaining(words)] : []);
});

const cron = `${base}[[schedules]]\nid = "a"\ntype = "cron"\nhours = [1]\n`;
const expression = (text: string) => `${base}[[schedules]]\nid = "a"\ntype = "expression"\nexpression = "${text}"`;

test.each([
  [
    `${base}[lifecycle]\nidle_timout_seconds = 5`,
    ":6: Unknown key lifecycle.idle_timout_seconds. Did you mean idle_timeout_seconds?",
  ],
  [`${base}[lifecycle]\nidle_timeout = 5`, "Did you mean idle_timeout_seconds?"],
  [`${base}[lifecycle]\ntimeout_seconds = 5`, "It belongs in [agent]."],
  [`${base}[lifecyle]`, ":5: Unknown key lifecyle. Did you mean lifecycle?"],
  [
    `${cron}[[schedules]]\nid = "b"\ntype = "cron"\nhours = [1]\nminutes = 5`,
    ":13: Unknown key schedules.minutes. Did you mean minute?",
  ],
  [`${cron}interval_minutes = 5`, ":9: Unknown key schedules.interval_minutes. It belongs to another type"],
  [`${cron}weekdays = [\n1,\n7]`, ":11: schedules.weekdays must be at most 6."],
  [`${cron}timezone = "Mars/Olympus"`, ':9: "Mars/Olympus" is not a time zone.'],
  [`${cron}[[schedules]]\nid = "a"\ntype = "cron"\nhours = [2]`, ':10: Two schedules have the id "a"'],
  [`${base}[schedules]\nid = "a"`, ":5: schedules must be written [[schedules]]."],
  [expression("61 * * * *"), ':8: The expression "61 * * * *" is not cron'],
  [expression("0 0 30 2 *"), "a day that never comes"],
  [`${base}[lifecycle]\nresidency = "ondemand"`, '"ondemand" (nearest: on-demand)'],
  [`${base}[lifecycle]\nresidency = "always"\nmode = "oneshot"`, ":7: lifecycle.mode contradicts"],
  [`${base}[lifecycle]\nidle_timeout_seconds = -1`, "must be at least 0"],
  [`${base}[lifecycle]\nreap_after_seconds = 0`, 'could mean "at once" or "never"'],
  [`${base}[lifecycle]\nstartup_timeout_seconds = -1`, "must be at least 0"],
  [`${base}[lifecycle]\nidle_timeout_seconds = nan`, "must be a number, not NaN"],
  [`${base}[lifecycle]\nidle_timeout_seconds = "30m"`, "must be a number, not text in quotes"],
  [`${base}args = ["a\\u0000"]`, ":5: run.args can't hold a NUL"],
  [`${base}working_dir = "../x"\n[workspace]\ngit = "."`, "inside the worktree"],
  [`${base}[workspace]\ngit = "--upload-pack=x"`, `can't start with "-"`],
  [`${base}[[preflight]]\nplugin = "vpn"`, ":5: [[preflight]] is not supported"],
  [`${base}protocol = "assistant-v1"`, ":5: dotagent's [assistant] and run.protocol are not supported"],
  [`${base}args = ["half`, ":5: This is not valid TOML"],
  ['[agent]\nname = ".."\n[run]\ncommand = "sh"', ":2: agent.name must be up to 64 letters"],
  ['[agent]\nname = "a"\n[run]', ":3: run.command is missing"],
  [`${base}args\u00a0= []`, "(U+00a0)"],
  [`${base}ask_tools = ["Bash"]`, ":5: run.ask_tools needs the claude-code driver"],
  ["# nothing yet\n", ": The manifest is empty"],
  [`${base}# ${"é".repeat(140_000)}`, "limit of 256 KiB"],
  [`x = ${"[".repeat(50_000)}${"]".repeat(50_000)}`, "nested"],
])("a bad manifest is refused with its place and cause (%#)", (source, words) => {
  expect(() => parse(source)).toThrow(ManifestError);
  expect(() => parse(source)).toThrow(words);
});

test("a manifest just below the limit loads, even as one string", () => {
  expect(parse(`${base}args = ["${"x".repeat(260_000)}"]`).spec.args[0]).toHaveLength(260_000);
});

test("a key named __proto__ reaches no prototype", () => {
  expect(() => parse(`${base}[__proto__]\ntainted = true`)).toThrow("__proto__ can't be a key");
  expect({}).not.toHaveProperty("tainted");
});

test("a byte order mark and CRLF line ends change nothing, in a long string either", () => {
  const source = `${base}args = ["""\none\ntwo"""]\n[security]\n`;
  expect(parse(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual(parse(source));
});

test("any text reaches the spec unchanged", () => {
  const storable = fc.string({ unit: "binary" }).filter((text) => !text.includes("\0"));
  fc.assert(
    fc.property(storable, (text) => {
      const written = JSON.stringify(text).replaceAll("\x7f", "\\u007f");
      const { spec } = parse(`${base}args = [${written}]\n[env.extra]\nX = ${written}`);
      expect([spec.args[0], spec.env.extra.X]).toEqual([text, text]);
    }),
    seeded,
  );
});

test("an idle timeout of 0 is at once", () => {
  expect(parse(`${base}[lifecycle]\nidle_timeout_seconds = 0`).spec.policy.idleTimeoutMs).toBe(1);
});

test("a one-shot harness gets a run for each message", () => {
  const { spec, warnings } = parse(`${harness}[lifecycle]\nresidency = "oneshot"`);
  expect(spec.policy).toMatchObject({ residency: "on-demand", maxInvocations: 1, idleTimeoutMs: 1 });
  expect(warnings).toEqual([expect.stringContaining('continuity = "fresh"')]);
});

test("any positive duration becomes whole milliseconds that a date can hold", () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.double({ min: Number.MIN_VALUE, noNaN: true, noDefaultInfinity: true }),
        fc.double({ min: 1, max: 1e9, noNaN: true }),
      ),
      (value) => {
        const { idleTimeoutMs } = parse(`${base}[lifecycle]\nidle_timeout_seconds = ${value.toExponential()}`).spec
          .policy;
        expect(Number.isInteger(idleTimeoutMs) && idleTimeoutMs > 0).toBe(true);
        expect(new Date(Date.UTC(2100) + idleTimeoutMs).toISOString()).toMatch(/^\d{4}-/);
        if (value < 1e10) expect(Math.abs(idleTimeoutMs - value * 1000)).toBeLessThanOrEqual(1);
      },
    ),
    seeded,
  );
});

test("a manifest that is cut or damaged anywhere either loads or gets a ManifestError", () => {
  const whole = `${cron}[[notifiers]]\ndriver = "ntfy"\ntopic = "t"\n[env]\nextra = { A = "1" }\n`;
  const place = fc.nat(whole.length);
  fc.assert(
    fc.property(place, place, fc.string({ unit: fc.constantFrom(..."[]{}.=\"'\n,a1\0") }), (from, to, junk) => {
      try {
        expect(parse(whole.slice(0, from) + junk + whole.slice(to)).spec.name).not.toBe("");
      } catch (error) {
        expect(error).toBeInstanceOf(ManifestError);
      }
    }),
    { ...seeded, numRuns: 500 },
  );
});

describe("secrets", () => {
  const source = `${base}[[notifiers]]\ndriver = "ntfy"\ntopic = "hush-topic"\ntoken = "\${NTFY_TOKEN}"\n`;

  test("a spec names a notifier's variables, and holds none of its settings", () => {
    const { spec } = parse(source);
    expect(spec.secrets).toEqual(["NTFY_TOKEN"]);
    expect(JSON.stringify(spec)).not.toContain("hush");
    expect(parseNotifiers({ path, source })).toMatchObject([{ topic: "hush-topic" }]);
  });

  test("a viewer's copy hides destinations, variables and logins, and keeps the rest", () => {
    const full = `\uFEFF${source}[env]\nextra = { KEY = 'hush-key' }\n[workspace]\ngit = "https://me:hush@example.com/app"`;
    const shown = redactAgent({ path, source: full, spec: parse(full).spec });
    expect(JSON.stringify(shown)).not.toContain("hush");
    expect(shown.source).toContain('driver = "ntfy"\ntopic = "(hidden)"');
  });

  test("it also hides a setting that was commented out, and any URL's password", () => {
    const full = `# Takes notes\n${base}args = ["postgres://me:a@hush@db/notes"]\n[env.extra]\n# KEY = "hush"\nA = "hush" # or "hush"`;
    const shown = redactAgent({ path, source: full, spec: parse(full).spec });
    expect(JSON.stringify(shown)).not.toContain("hush");
    expect(shown.source).toMatch(/^# Takes notes\n.*@db\/notes/s);
  });
});

test("the JSON Schema requires what the parser does, and forbids unknown keys", () => {
  expect(manifestJsonSchema()).toMatchObject({
    required: ["agent", "run"],
    additionalProperties: false,
    properties: { lifecycle: { properties: { residency: { enum: ["oneshot", "on-demand", "always"] } } } },
  });
});
