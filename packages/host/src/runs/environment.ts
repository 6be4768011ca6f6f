import { delimiter } from "node:path";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Mail } from "@torpor/core/lifecycle/words";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { withoutSecrets } from "../secrets/withhold.ts";
import { VARIABLE_NAME } from "./script.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

/**
 * What a coding agent or a terminal sets to tell its children where they run. An agent that inherits these takes
 * itself for a nested one, and Claude Code then writes no transcript. A user's settings are not among them.
 */
const NESTING_MARKERS = new Set([
  "AI_AGENT",
  "CLAUDECODE",
  "CLAUDE_AGENT_SDK_VERSION",
  "CLAUDE_CODE_CHILD_NOTES_DIR",
  "CLAUDE_CODE_CHILD_SESSION",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_EXECPATH",
  "CLAUDE_CODE_HOST_SESSION_ID",
  "CLAUDE_CODE_MESSAGING_SOCKET",
  "CLAUDE_CODE_MESSAGING_TOKEN",
  "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
  "CLAUDE_CODE_SESSION_ATTENDED",
  "CLAUDE_CODE_SESSION_ID",
  "CLAUDE_CODE_SESSION_KIND",
  "CLAUDE_CODE_SSE_PORT",
  "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
  "CLAUDE_PID",
  "CLAUDE_SESSION_ID",
  "CODEX_CI",
  "CODEX_SANDBOX",
  "CODEX_SANDBOX_NETWORK_DISABLED",
  "CODEX_SESSION_ID",
  "CODEX_THREAD_ID",
  "CODEX_TOOL_CALL_ID",
  "CODEX_VERSION",
  "OMPCODE",
  "OPENCODE",
  "OPENCODE_CLIENT",
  "OPENCODE_PID",
  "TMUX",
  "TMUX_PANE",
]);
/** Torpor's own, those that describe an outer run, and those that describe the shell that started agentd. */
const NOT_OURS_TO_PASS =
  /^(TORPOR_.*|AGENT_(TRIGGER_.*|LIFECYCLE|PERSIST_KEY)|PWD|OLDPWD|SHLVL|_|NODE_CHANNEL_.*|NOTIFY_SOCKET)$/;

/** The part of agentd's environment that an agent may inherit, secrets aside. */
export function inheritable(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const passes = (name: string): boolean =>
    VARIABLE_NAME.test(name) && !NOT_OURS_TO_PASS.test(name) && !NESTING_MARKERS.has(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => passes(name)));
}

/** What a host adds to every agent's environment. */
export interface Surroundings {
  /** Torpor's home, which lists the variables that hold secrets. */
  home: string;
  inherited: NodeJS.ProcessEnv;
  /** The folder that holds `torpor`. */
  binDir: string | null;
  serverUrl: string | null;
  allowInsecure: boolean;
  dryRun: boolean;
}

/** The environment of an agent's programs, before all that belongs to one run. */
export function baseEnvironment(spec: AgentSpec, host: Surroundings): Record<string, string> {
  const inherited = spec.env.inherit ? (withoutSecrets(host.inherited, host.home, spec) as Record<string, string>) : {};
  const env = { ...inherited, ...spec.env.extra };
  const path = env.PATH ?? DEFAULT_PATH;
  return {
    ...env,
    PATH: host.binDir === null ? path : `${host.binDir}${delimiter}${path}`,
    AGENT_NAME: spec.name,
    AGENT_HOME: spec.home,
    AGENT_DRY_RUN: `${host.dryRun}`,
  };
}

/** dotagent's variables for one run, apart from paths and the trigger. */
export function runVariables({ key, mail }: Launch, wall: number): Record<string, string> {
  return {
    AGENT_SCHEDULE_ID: mail?.schedule?.id ?? "trigger",
    AGENT_SLUG: slugOf(mail),
    AGENT_ARGV: JSON.stringify(mail?.schedule?.args ?? []),
    AGENT_START_EPOCH: `${Math.floor(wall / 1000)}`,
    ...(mail ? {} : { AGENT_LIFECYCLE: "persistent", AGENT_PERSIST_KEY: key }),
  };
}

/** dotagent's name for a kind of run: a schedule with `["--period", "last-week"]` is `period_last-week`. */
export function slugOf(mail: Mail | null): string {
  const args = mail?.trigger ? [`trigger-${mail.trigger.source}`] : (mail?.schedule?.args ?? []);
  const words = args.map((arg) => arg.replace(/^-+/, "").toLowerCase()).join("_");
  return words.replace(/[^a-z0-9-]+/g, "_").replace(/^_|_$/g, "") || "default";
}
