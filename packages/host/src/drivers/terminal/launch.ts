import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { harnessOf } from "@torpor/core/scan/harness";
import { seconds } from "@torpor/core/time";
import { RunFolder } from "../../runs/folder.ts";
import { locateCommand } from "../../runs/locate.ts";
import { quote } from "../../runs/script.ts";
import { screenFile, TMUX_FLAGS, terminalFolder } from "../../terminal/folder.ts";
import { HOOK_TIMEOUT_SECONDS } from "../claude-code/timers.ts";
import { claudeTranscripts, recallClaude, statusFolderOf } from "../claude-code/transcripts.ts";
import type { Opening, Place } from "../driver.ts";
import { traitsArguments } from "../omp/traits.ts";
import { ompTranscripts, recallOmp } from "../omp/transcripts.ts";
import type { Recalled } from "../transcripts/recall.ts";
import type { TranscriptStore } from "../transcripts/store.ts";
import { HOOK_EVENTS } from "./claude.ts";
import { freshState, type Program, type TerminalState } from "./state.ts";

const BRIDGE = join(fileURLToPath(new URL("./bridge/", import.meta.url)), "main.mjs");
const TMUX_CONF = fileURLToPath(new URL("./tmux.conf", import.meta.url));
const CLAUDE_HOOK = fileURLToPath(new URL("./claude-hook.sh", import.meta.url));
const OMP_EXTENSION = fileURLToPath(new URL("./omp-extension.mjs", import.meta.url));

/** The bridge mostly sleeps, and needs little of what Node sets aside. */
const SMALL_NODE = ["--max-semi-space-size=1", "--v8-pool-size=1"];

export function transcriptsOf(program: Program, place: Place): TranscriptStore | null {
  if (program === "other") return null;
  return program === "omp" ? ompTranscripts(place) : claudeTranscripts(place);
}

/** Writes the run's terminal folder. All that a harness is given lies there, so the user's settings stay as they are. */
export async function launchTerminal(place: Place, launch: Launch): Promise<Opening<TerminalState>> {
  const { spec, session } = launch;
  const program = programOf(spec);
  const tmux = locateCommand("tmux", [], place.env.PATH);
  const command = locateCommand(spec.command, [place.cwd, spec.home], place.env.PATH);
  const folder = terminalFolder(place.runDir);
  await mkdir(join(folder, "post"), { recursive: true, mode: 0o700 });

  const { transcript, notices, args } = await prepare(program, place, launch);
  await Promise.all([
    copyFile(TMUX_CONF, join(folder, "tmux.conf")),
    writeFile(join(folder, "program"), program),
    writeFile(join(folder, "pane.sh"), paneScript(place, tmux, [command, ...spec.args, ...args])),
  ]);

  const reportsFile = join(place.keepDir, "reports");
  const willReport = program !== "other" || existsSync(reportsFile);
  return {
    command: process.execPath,
    args: [...SMALL_NODE, BRIDGE, folder, screenFile(place.keepDir), tmux, ...TMUX_FLAGS],
    env: {
      TORPOR_RUN_DIR: place.runDir,
      NODE_OPTIONS: "",
      ...(session && program === "other" && { TORPOR_SESSION: session.id }),
    },
    reports: notices,
    state: freshState({
      address: place.address,
      program,
      patienceMs: Math.min(spec.policy.startupTimeoutMs / 2, seconds(willReport ? 15 : 3)),
      reportsFile,
      statusFolder: program === "claude-code" ? statusFolderOf(place) : null,
      resuming: transcript,
    }),
  };
}

function programOf({ command, args }: AgentSpec): Program {
  const harness = harnessOf({ name: basename(command), command: [command, ...args].join(" ") });
  return harness === "claude-code" || harness === "omp" ? harness : "other";
}

/** Finds a harness's conversation, and gives the arguments that resume it and make the harness report. */
async function prepare(program: Program, place: Place, launch: Launch): Promise<Recalled & { args: string[] }> {
  if (program === "other") return { transcript: null, notices: [], args: [] };
  if (program === "omp") {
    const { transcript, notices } = await recallOmp(place, launch);
    const extensions = ["--extension", OMP_EXTENSION, ...traitsArguments(launch.spec.args)];
    return { transcript, notices, args: [...extensions, ...(transcript ? ["--resume", transcript.path] : [])] };
  }
  const { transcript, notices } = await recallClaude(place, launch);
  const plugin = ["--plugin-dir", await writeHookPlugin(place)];
  return { transcript, notices, args: [...plugin, ...(transcript ? ["--resume", transcript.id] : [])] };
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
