import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { harnessOf } from "@torpor/core/scan/harness";
import { seconds } from "@torpor/core/time";
import { RunFolder } from "../../runs/folder.ts";
import { locateCommand } from "../../runs/locate.ts";
import { quote } from "../../runs/script.ts";
import { screenFile, TMUX_FLAGS, terminalFolder } from "../../terminal/folder.ts";
import { claudeTranscripts, registeredFor } from "../claude-code/transcripts.ts";
import type { Opening, Place } from "../driver.ts";
import { ompTranscripts } from "../omp/driver.ts";
import { recall } from "../transcripts/recall.ts";
import { refuseIfRegistered, refuseIfRunning } from "../transcripts/sole-process.ts";
import type { Transcript, TranscriptStore } from "../transcripts/store.ts";
import { HOOK_EVENTS } from "./claude.ts";
import { freshState, type Program, type TerminalState } from "./state.ts";

const BRIDGE = fileURLToPath(new URL("./bridge.mjs", import.meta.url));
const TMUX_CONF = fileURLToPath(new URL("./tmux.conf", import.meta.url));
const CLAUDE_HOOK = fileURLToPath(new URL("./claude-hook.sh", import.meta.url));
const OMP_EXTENSION = fileURLToPath(new URL("./omp-extension.mjs", import.meta.url));

/** The bridge mostly sleeps, and needs little of what Node sets aside. */
const SMALL_NODE = ["--max-semi-space-size=1", "--v8-pool-size=1"];
/** About 23 days, the longest that Claude's timer can count. */
const HOOK_TIMEOUT_SECONDS = 2_000_000;

export function transcriptsOf(program: Program, place: Place): TranscriptStore | null {
  if (program === "other") return null;
  return program === "omp" ? ompTranscripts(place) : claudeTranscripts(place);
}

/** Writes the run's terminal folder. All that a harness is given lies there, so the user's settings stay as they are. */
export async function launchTerminal(place: Place, { spec, session }: Launch): Promise<Opening<TerminalState>> {
  const program = programOf(spec);
  const tmux = locateCommand("tmux", [], place.env.PATH);
  const command = locateCommand(spec.command, [place.cwd, spec.home], place.env.PATH);
  const folder = terminalFolder(place.runDir);
  await mkdir(join(folder, "post"), { recursive: true, mode: 0o700 });

  const store = transcriptsOf(program, place);
  const { transcript, notices } = store
    ? await recall(store, place, session)
    : { transcript: null, notices: [] as DriverReport[] };
  if (store && transcript) {
    if (program === "omp") await refuseIfRunning(transcript, program, session?.memo === null ? place.cwd : null);
    else await refuseIfRegistered(transcript, await registeredFor(store, transcript.id));
  }
  const args = [...spec.args, ...(store ? await harnessArguments(program, place, transcript) : [])];
  await Promise.all([
    copyFile(TMUX_CONF, join(folder, "tmux.conf")),
    writeFile(join(folder, "program"), program),
    writeFile(join(folder, "pane.sh"), paneScript(place, tmux, [command, ...args])),
  ]);

  const reportsFile = join(place.keepDir, "reports");
  const willReport = program !== "other" || existsSync(reportsFile);
  return {
    command: process.execPath,
    args: [...SMALL_NODE, BRIDGE, folder, screenFile(place.keepDir), tmux, ...TMUX_FLAGS],
    env: { TORPOR_RUN_DIR: place.runDir, NODE_OPTIONS: "", ...(session && !store && { TORPOR_SESSION: session.id }) },
    reports: notices,
    state: freshState({
      address: place.address,
      program,
      patienceMs: Math.min(spec.policy.startupTimeoutMs / 2, seconds(willReport ? 15 : 3)),
      reportsFile,
      statusFolder: store && program === "claude-code" ? join(dirname(store.root), "sessions") : null,
      resuming: transcript,
    }),
  };
}

function programOf({ command, args }: AgentSpec): Program {
  const harness = harnessOf({ name: basename(command), command: [command, ...args].join(" ") });
  if (harness !== "claude-code" && harness !== "omp") return "other";
  const flag = args.find((arg) => /^(--resume|--continue|--session-id|--session|-r|-c)(=|$)/.test(arg));
  if (flag)
    throw new Error(
      `Torpor chooses the conversation, so remove ${flag} from run.args. To continue one, use: torpor adopt`,
    );
  return harness;
}

async function harnessArguments(program: Program, place: Place, transcript: Transcript | null): Promise<string[]> {
  if (program === "omp") {
    return ["--extension", OMP_EXTENSION, ...(transcript ? ["--resume", transcript.path] : [])];
  }
  return ["--plugin-dir", await writeHookPlugin(place), ...(transcript ? ["--resume", transcript.id] : [])];
}

/** A plugin adds its hooks to the user's, where a second `--settings` would replace the manifest's. */
async function writeHookPlugin({ runDir }: Place): Promise<string> {
  const folder = terminalFolder(runDir);
  const plugin = join(folder, "torpor");
  // A copy, so that the run keeps working through an upgrade of Torpor.
  const script = join(plugin, "hooks", "hook.sh");
  const words = ["/bin/sh", script, new RunFolder(runDir).file("out"), join(folder, "post")];
  const hookFor = (event: string): object => ({
    type: "command",
    command: `exec ${words.map(quote).join(" ")}${event === "PermissionRequest" ? " wait" : ""}`,
    timeout: HOOK_TIMEOUT_SECONDS,
  });
  const hooks = Object.fromEntries(HOOK_EVENTS.map((event) => [event, [{ hooks: [hookFor(event)] }]]));
  await Promise.all([".claude-plugin", "hooks"].map((name) => mkdir(join(plugin, name), { recursive: true })));
  await Promise.all([
    copyFile(CLAUDE_HOOK, script),
    writeFile(join(plugin, "hooks", "hooks.json"), JSON.stringify({ hooks })),
    writeFile(join(plugin, ".claude-plugin", "plugin.json"), JSON.stringify({ name: "torpor" })),
  ]);
  return plugin;
}

/** A script, because tmux limits the length of a command and takes `;` in it for a separator. */
function paneScript({ cwd, env }: Place, tmux: string, program: string[]): string {
  const nodeOptions = env.NODE_OPTIONS === undefined ? "unset NODE_OPTIONS" : `NODE_OPTIONS=${quote(env.NODE_OPTIONS)}`;
  return `trap : INT QUIT
# With TMUX set, a tmux that the program starts would join this private server.
(unset TMUX TMUX_PANE; ${nodeOptions}; cd -- ${quote(cwd)} && exec ${program.map(quote).join(" ")})
echo $? >exit
${[tmux, ...TMUX_FLAGS].map(quote).join(" ")} capture-pane -p >screen
`;
}
