import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const HARNESSES = ["claude-code", "codex", "omp", "acp"] as const;
export type HarnessName = (typeof HARNESSES)[number];

/** Those that the `terminal` driver knows, in their interactive mode. */
export const TERMINALS = ["terminal-claude-code", "terminal-omp"] as const;
export type Setting = HarnessName | (typeof TERMINALS)[number];

/** How to run a pinned harness against a mock model, touching nothing outside `home`. */
export interface Harness {
  driver: HarnessName | "terminal";
  command: string;
  /** What a manifest would add. The driver's own flags are not among them. */
  args: string[];
  /** The whole environment: nothing is to be inherited. */
  env: Record<string, string>;
  /** An empty folder to work in. */
  cwd: string;
  /** Where the harness keeps its conversations. */
  transcripts: string;
}

export interface HarnessOptions {
  /** A throw-away folder. */
  home: string;
  modelUrl: string;
  /** Configures the MCP server `probe`, which appends its pid to this file whenever it starts. */
  mcpPidFile?: string;
}

const here = dirname(fileURLToPath(import.meta.url));
const platform = `${process.platform}-${process.arch}`;

/** Writes the harness's configuration into `home`. Each asks before it runs a command that writes. */
export function prepareHarness(setting: Setting, { home, modelUrl, mcpPidFile }: HarnessOptions): Harness {
  const cwd = join(home, "work");
  const tmp = join(home, "tmp");
  for (const folder of [cwd, tmp]) mkdirSync(folder, { recursive: true });
  const mcp = mcpPidFile ? { command: process.execPath, args: [join(here, "mcp-server.mjs"), mcpPidFile] } : null;
  const name = setting.replace("terminal-", "") as HarnessName;
  const driver = name === setting ? name : "terminal";
  const setup = setups[name]({ home, modelUrl, mcp, interactive: driver === "terminal" });
  for (const [path, text] of Object.entries(setup.files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { HOME: home, PATH: "/usr/bin:/bin", SHELL: "/bin/bash", LANG: "C.UTF-8", TMPDIR: tmp, ...setup.env };
  return { driver, command: setup.command, args: setup.args, env, cwd, transcripts: join(home, setup.transcripts) };
}

/** An `agent.toml` for the harness. `more` is TOML, such as a `[lifecycle]` table; `run` holds more keys of `[run]`. */
export function manifestFor(name: string, harness: Harness, more = "", run = ""): string {
  const extra = Object.entries(harness.env).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return `[agent]
name = "${name}"

[run]
driver = "${harness.driver}"
command = ${JSON.stringify(harness.command)}
args = ${JSON.stringify(harness.args)}
working_dir = ${JSON.stringify(harness.cwd)}
${run}

[env]
inherit = false
extra = { ${extra.join(", ")} }

${more}
`;
}

function installed(...path: string[]): string {
  const full = join(here, "node_modules", ...path);
  if (!existsSync(full))
    throw new Error(`${full} is missing. Install the pinned harnesses: npm install --no-save --prefix ${here}`);
  return full;
}

type Setup = (given: {
  home: string;
  modelUrl: string;
  mcp: { command: string; args: string[] } | null;
  /** For a user who has been through its first-run questions. */
  interactive: boolean;
}) => Pick<Harness, "command" | "args" | "env" | "transcripts"> & { files: Record<string, string> };

const setups: Record<HarnessName, Setup> = {
  "claude-code": ({ home, modelUrl, mcp, interactive }) => ({
    command: installed(`@anthropic-ai/claude-code-${platform}`, "claude"),
    args: [],
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: "dummy",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_TMPDIR: home,
      XDG_RUNTIME_DIR: home,
    },
    files: {
      ".claude.json": JSON.stringify({
        mcpServers: mcp ? { probe: mcp } : {},
        ...(interactive && {
          hasCompletedOnboarding: true,
          hasSeenAutoDefaultNudge: true,
          customApiKeyResponses: { approved: ["dummy"], rejected: [] },
          projects: { [join(home, "work")]: { hasTrustDialogAccepted: true } },
        }),
      }),
      ".claude/settings.json": JSON.stringify({ permissions: { defaultMode: "default" } }),
    },
    transcripts: ".claude/projects",
  }),

  codex: ({ home, modelUrl, mcp }) => {
    const vendor = installed(`@openai/codex-${platform}`, "vendor");
    return {
      command: join(vendor, ...readdirSync(vendor), "bin/codex"),
      args: [],
      env: { CODEX_HOME: join(home, ".codex"), MOCK_KEY: "dummy" },
      files: {
        ".codex/config.toml": `model = "mock-model"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false }

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
${mcp ? `\n[mcp_servers.probe]\ncommand = ${JSON.stringify(mcp.command)}\nargs = ${JSON.stringify(mcp.args)}` : ""}
`,
      },
      transcripts: ".codex/sessions",
    };
  },

  omp: ({ modelUrl, mcp, interactive }) => {
    const bun = installed(`@oven/bun-${platform.replace("arm64", "aarch64")}`, "bin");
    const cost = { input: 1, output: 5, cacheRead: 0, cacheWrite: 0 };
    const models = [{ id: "m1", name: "m1", contextWindow: 200_000, maxTokens: 8000, cost }];
    return {
      // Its first line finds bun on the PATH.
      command: installed(".bin/omp"),
      args: ["--model", "mock/m1", ...(interactive ? ["--approval-mode", "always-ask"] : [])],
      env: { PATH: `${bun}:/usr/bin:/bin`, DO_NOT_TRACK: "1", AWS_EC2_METADATA_DISABLED: "true" },
      files: {
        ".omp/agent/models.yml": JSON.stringify({
          providers: { mock: { baseUrl: `${modelUrl}/v1`, apiKey: "dummy", api: "openai-completions", models } },
        }),
        ".omp/agent/config.yml": JSON.stringify({
          startup: { checkUpdate: false, setupWizard: false },
          marketplace: { autoUpdate: "off" },
          dev: { autoqa: false },
          disabledProviders: ["ollama", "llama.cpp", "lm-studio"],
        }),
        ".omp/agent/mcp.json": JSON.stringify({ mcpServers: mcp ? { probe: mcp } : {} }),
      },
      transcripts: ".omp/agent/sessions",
    };
  },

  acp: ({ modelUrl, mcp }) => ({
    command: installed(`opencode-${platform}`, "bin/opencode"),
    args: ["acp"],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      // It installs its plugin API in the background, and doesn't exit while that is being tried.
      npm_config_offline: "true",
      npm_config_registry: modelUrl,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        autoupdate: false,
        share: "disabled",
        model: "mock/m1",
        enabled_providers: ["mock"],
        permission: { bash: "ask" },
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
            models: { m1: { limit: { context: 200_000, output: 8000 }, cost: { input: 1, output: 5 } } },
          },
        },
        mcp: mcp ? { probe: { type: "local", command: [mcp.command, ...mcp.args] } } : {},
      }),
    },
    files: {},
    transcripts: ".local/share/opencode",
  }),
};
