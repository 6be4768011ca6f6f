import { existsSync, mkdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Launch } from "@torpor/core/lifecycle/effects";
import { seconds } from "@torpor/core/time";
import { ResumeError } from "../drivers/driver.ts";
import { beginHeartbeat } from "../drivers/oneshot/heartbeat.ts";
import { triggerVariables } from "../drivers/oneshot/launch.ts";
import { loadDriver } from "../drivers/registry.ts";
import { UnreadableTableError } from "../processes/source.ts";
import { baseEnvironment, runVariables, slugOf } from "../runs/environment.ts";
import { agentScript, supervisionScript } from "../runs/script.ts";
import type { Host } from "./host.ts";
import { Run, WRAPPER_KILLED } from "./run.ts";
import { prepareSite } from "./site.ts";
import type { Spare } from "./spares.ts";

/** Records a run in the same batch as the state that asks for it, so that no crash can leave one without the other. */
export function recordRun(host: Host, address: string, generation: number, { spec, mail, parked }: Launch): Run {
  const run = new Run(
    host,
    { address, generation, spec, bootId: host.bootId, oneshotSeq: mail?.seq ?? null, released: null },
    {
      enclosure: null,
      codec: null,
      stdoutOffset: 0,
      stderrOffset: 0,
      inputEnd: 0,
      request: parked.mail && { id: parked.mail.id, start: null },
    },
  );
  host.holdings.add(run);
  return run;
}

/** Ends in `spawned`, or in a report of why not. Whatever it leaves is ended by the stop that follows a failure. */
export async function startRun(host: Host, run: Run, launch: Launch): Promise<void> {
  let spare: Spare | undefined;
  try {
    spare = await takeSpare(host, run).finally(() => host.stalledStarts.delete(run.key));
    // If the engine has closed meanwhile, nobody else would let go of it.
    if (run.stopping.signal.aborted) await host.spares.discard(spare);
    else await start(host, run, launch, spare);
  } catch (error) {
    spare?.input.close();
    if (run.stopping.signal.aborted) return;
    run.report({
      type: error instanceof ResumeError ? "resumeFailed" : "startFailed",
      error: (error as Error).message,
    });
  }
}

async function start(host: Host, run: Run, launch: Launch, spare: Spare): Promise<void> {
  const { address } = run.origin;
  const { spec, mail } = launch;
  const { signal } = run.stopping;
  const { enclosure, folder, wrapper, input, files, token, tokenHash } = spare;
  run.progress.enclosure = enclosure;
  run.wrapper = wrapper;
  run.files = files;

  const keepDir = host.paths.instance(address, "keep");
  if (!existsSync(keepDir)) mkdirSync(keepDir, { recursive: true, mode: 0o700 });
  const heartbeatFile = `${keepDir}/${slugOf(mail).slice(0, 200)}.heartbeat.json`;
  const { serverUrl } = host.surroundings;
  const env = {
    ...baseEnvironment(spec, host.surroundings),
    ...runVariables(launch, Date.now()),
    AGENT_TMPDIR: folder.file("tmp"),
    AGENT_HEARTBEAT_FILE: heartbeatFile,
    ...(serverUrl !== null && { TORPOR_URL: serverUrl, TORPOR_TOKEN: token }),
    ...(host.surroundings.allowInsecure && { TORPOR_ALLOW_INSECURE: "1" }),
    TORPOR_ADDRESS: address,
    TORPOR_RUN_DIR: folder.path,
    ...host.processes.marker(enclosure),
  };
  const { locate, ...site } = await prepareSite(host, { address, launch, env, enclosure, signal });
  const { cwd, ownWorktree } = site;

  const driver = mail ? null : await loadDriver(spec.driver);
  const opening = await driver?.launch({ address, cwd, ownWorktree, env, runDir: folder.path, keepDir }, launch);
  const { command, args } = locate(opening ?? spec);
  const agent = {
    command,
    args: [...args, ...(mail?.schedule?.args ?? [])],
    env: { ...env, ...opening?.env, ...(mail && triggerVariables(mail, folder.file("payload.json"))) },
  };
  const script = agentScript(agent, cwd, mail !== null);
  const sidecars = spec.sidecars.map((sidecar) => ({
    ...locate(sidecar),
    env: { ...env, ...host.processes.marker(enclosure, { sidecar: true }) },
  }));
  signal.throwIfAborted();

  if (driver && opening) run.converse(driver).connect(input);
  else input.close();
  run.follow(files);
  if (sidecars.length > 0) await host.spares.supervise(spare, supervisionScript(sidecars, cwd));
  signal.throwIfAborted();
  if (mail) {
    beginHeartbeat(heartbeatFile, { name: spec.name, slug: slugOf(mail), args: mail.schedule?.args ?? [] }, Date.now());
  }

  run.spawned(wrapper.pids[0] as number, { ...site, tokenHash, heartbeatFile });
  if (opening) run.dialogue?.apply(opening);
  wrapper.onExit = () => run.checkExit(WRAPPER_KILLED);
  host.journal.whenWritten(() => signal.aborted || wrapper.release(script));
  await host.machine.commitNow();
  await run.checkExit(wrapper.exited ? WRAPPER_KILLED : undefined);
}

/** A full disk or an unreadable process table is the host's trouble, which passes, and no failure of the agent. */
async function takeSpare(host: Host, { key, origin, stopping: { signal } }: Run): Promise<Spare> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await host.spares.take(origin.spec.sidecars.length > 0);
    } catch (error) {
      const passes = error instanceof UnreadableTableError || /no space left|quota exceeded/i.test(`${error}`);
      if (!passes) throw error;
      const { message } = error as Error;
      if (!host.stalledStarts.has(key)) {
        host.options.warn(`A start is waiting: ${message}`);
        host.stalledStarts.set(key, message);
        host.sampler.soon();
      }
      await setTimeout(seconds(1), undefined, { signal });
    }
  }
}
