import { type Document, readDocument } from "./document.ts";
import { locate, ManifestError } from "./error.ts";
import { isSupported, type Notifier, notifierWarnings } from "./notifiers.ts";
import { isRooted, resolveSpec } from "./resolve.ts";
import { scheduleObjections } from "./schedules.ts";
import { type Manifest, manifestSchema } from "./schema.ts";
import type { AgentSpec } from "./spec.ts";
import { located, type Objection, validate } from "./validate.ts";

export { ManifestError };

export interface ManifestFile {
  /** Absolute. Its folder is the agent's home. */
  path: string;
  source: string;
  /** For schedules that name none. */
  timezone: string;
}

/** Turns the text of an `agent.toml` into a spec, or throws a `ManifestError`. */
export function parseManifest({ path, source, timezone }: ManifestFile): { spec: AgentSpec; warnings: string[] } {
  const document = readDocument(path, source);
  const refuse = (objections: Objection[]): void => {
    if (objections.length > 0) throw new ManifestError(path, located(document, objections));
  };
  refuse([...unusable(path, document)]);
  const manifest = validate(path, document, manifestSchema);
  const spec = resolveSpec(manifest, path.slice(0, path.lastIndexOf("/")) || "/", timezone);
  refuse([...contradictions(manifest, spec), ...scheduleObjections(spec.schedules, spec.key !== null)]);
  const doubts = [
    ...reinterpreted(manifest, spec),
    ...likelySlips(manifest, spec),
    ...ignoredParts(manifest),
    ...notifierWarnings(manifest.notifiers),
  ];
  return { spec, warnings: located(document, doubts).map((warning) => locate(path, warning)) };
}

/** The notifiers of a manifest that was applied, with the destinations and credentials that its spec leaves out. */
export function parseNotifiers({ path, source }: Omit<ManifestFile, "timezone">): Notifier[] {
  return (validate(path, readDocument(path, source), manifestSchema).notifiers ?? []).filter(isSupported);
}

function* unusable(path: string, { data }: Document): Generator<Objection> {
  if (!path.startsWith("/")) yield { path: [], message: "A manifest's path must be absolute." };
  if (Object.keys(data).length === 0) {
    yield {
      path: [],
      message: "The manifest is empty. It needs [agent] with a name, and [run] with a command or driver.",
    };
  }
  if ("preflight" in data) {
    const message =
      "[[preflight]] is not supported, and ignoring a gate would be unsafe. Move the check to the start of the command.";
    yield { path: ["preflight"], message };
  }
  if ("assistant" in data || Object.hasOwn(Object(data.run), "protocol")) {
    const message = `dotagent's [assistant] and run.protocol are not supported. Use a harness, such as driver = "claude-code".`;
    yield { path: "assistant" in data ? ["assistant"] : ["run", "protocol"], message };
  }
}

function* contradictions({ lifecycle = {} }: Manifest, spec: AgentSpec): Generator<Objection> {
  if (spec.command === "") {
    const why = spec.driver === "acp" ? "the program that speaks ACP" : "the program to run, or set run.driver";
    yield { path: ["run"], message: `run.command is missing. Name ${why}.` };
  }
  if (lifecycle.mode && lifecycle.residency && (lifecycle.residency === "oneshot") !== (lifecycle.mode === "oneshot")) {
    yield { path: ["lifecycle", "mode"], message: "lifecycle.mode contradicts lifecycle.residency. Remove mode." };
  }
  if (spec.askTools.length > 0 && spec.driver !== "claude-code") {
    const message = `run.ask_tools needs the claude-code driver. The ${spec.driver} driver would run those tools unasked.`;
    yield { path: ["run", "ask_tools"], message };
  }
  if (spec.workspace && (isRooted(spec.workingDir) || spec.workingDir.split("/").includes(".."))) {
    const message = "With a [workspace], run.working_dir must be a relative path inside the worktree.";
    yield { path: ["run", "working_dir"], message };
  }
}

function* reinterpreted({ lifecycle = {} }: Manifest, { driver, policy }: AgentSpec): Generator<Objection> {
  if ((lifecycle.residency ?? lifecycle.mode) !== "oneshot" || driver === "command") return;
  const fresh = policy.continuity === "fresh" ? "" : ' To start each in a new conversation, add continuity = "fresh".';
  const message = `A one-shot ${driver} agent is shown as on-demand, with a run for each message.${fresh}`;
  yield { path: ["lifecycle", lifecycle.residency ? "residency" : "mode"], message };
}

function* likelySlips({ lifecycle = {} }: Manifest, { command, sidecars, policy }: AgentSpec): Generator<Objection> {
  if (lifecycle.idle_timeout_seconds !== undefined && !lifecycle.residency && !lifecycle.mode) {
    const message = `idle_timeout_seconds does nothing while residency is ${policy.residency}, the default. Add residency = "on-demand".`;
    yield { path: ["lifecycle", "idle_timeout_seconds"], message };
  }
  // A path may well hold a space, but its first folder or a bare name hardly does.
  const hasArguments = (program: string): boolean => /^[^/]*\s|\s-\S/.test(program);
  const message = "No shell reads command, so all of it is taken for the program's name. Put its arguments in args.";
  if (hasArguments(command)) yield { path: ["run", "command"], message };
  for (const [index, sidecar] of sidecars.entries()) {
    if (hasArguments(sidecar.command)) yield { path: ["sidecars", index, "command"], message };
  }
}

function* ignoredParts(manifest: Manifest): Generator<Objection> {
  if (manifest.security) {
    yield { path: ["security"], message: "[security] is ignored: Torpor doesn't confine what an agent does." };
  }
  for (const hook of ["on_success", "on_failure"] as const) {
    if (manifest[hook]?.length) {
      yield {
        path: [hook],
        message: `[[${hook}]] is ignored: Torpor runs no plugins. A webhook notifier can stand in.`,
      };
    }
  }
  for (const [index, schedule] of (manifest.schedules ?? []).entries()) {
    if (schedule.on_battery === undefined) continue;
    yield { path: ["schedules", index, "on_battery"], message: "on_battery is ignored: schedules run on battery too." };
  }
}
