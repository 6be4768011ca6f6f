import { resolve } from "node:path";
import { MiB } from "@torpor/core/limits";
import type { Stream } from "@torpor/core/link/frames";
import type { Engine } from "@torpor/host/engine/engine";
import { baseEnvironment } from "@torpor/host/runs/environment";
import { expandTilde } from "@torpor/host/workspace/tilde";
import type { Channel } from "./streams.ts";

const MAX_HELD_CHARS = MiB;

/** Connects an attachment to its run's terminal, or to a shell. Keys pass only while no fence is up. */
export async function attachTerminal(
  engine: Engine,
  { address, shell, columns, rows }: Extract<Stream, { type: "terminal" }>,
  channel: Channel,
): Promise<void> {
  const { fleet, host } = engine;
  const first = fleet.instance(address);
  const spec = first && fleet.agent(first.agent)?.spec;
  if (!first || !spec) throw new Error(`${address} is not on this host any more. Attach again.`);
  if (!shell && spec.driver !== "terminal") throw new Error(`${address} has no terminal. Attach with --shell.`);

  const size = { columns, rows };
  let held = "";
  let pass = (): void => {};
  let resize = (): void => {};
  channel.onInput = (input) => {
    if (input.type === "resize") {
      Object.assign(size, { columns: input.columns, rows: input.rows });
      return resize();
    }
    if (held.length < MAX_HELD_CHARS) held += input.text;
    engine.observe(address, { type: "keystroke" });
    pass();
  };

  const isActive = (): boolean => fleet.instance(address)?.state === "active";
  const hasFailed = (): boolean => (fleet.instance(address)?.failures ?? 0) > first.failures;
  // A shell needs only the folder, and is most wanted when the agent won't start.
  const canOpen = (): boolean => (shell ? !spec.workspace || Boolean(fleet.instance(address)?.workspace) : isActive());
  await engine.steps.until(() => canOpen() || hasFailed(), channel.signal);
  if (!canOpen()) throw new Error(fleet.instance(address)?.error ?? `${address} did not start.`);

  const [run] = host.holdings.runsOf(address);
  const workspace = fleet.instance(address)?.workspace;
  const usual = spec.workspace
    ? resolve(workspace ?? "", expandTilde(spec.workingDir))
    : (workspace ?? expandTilde(spec.workingDir));
  const { openTerminal } = await import("@torpor/host/terminal/stream");
  const terminal = await openTerminal({
    runDir: run?.folder?.path ?? "",
    shell,
    cwd: run?.origin.released?.cwd ?? usual,
    env: baseEnvironment(spec, { ...host.surroundings, binDir: null }),
    ...size,
    onData: channel.data,
    onClose: () => channel.end(null),
  });
  if (channel.signal.aborted) return terminal.close();

  resize = () => terminal.resize(size.columns, size.rows);
  pass = () => {
    if (held === "" || !(shell || isActive())) return;
    terminal.write(held);
    held = "";
  };
  const stopPassing = engine.steps.afterEach(pass);
  channel.signal.addEventListener("abort", () => {
    stopPassing();
    terminal.close();
  });
  resize();
  pass();
}
