import { resolve } from "node:path";
import type { Client } from "@torpor/client/router";
import type { Instance } from "@torpor/core/views";
import type { Command } from "commander";
import { connect } from "../connect.ts";
import { type WaitOptions, waitingCommand } from "../declare.ts";
import { note, printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { holdupOf } from "../views/holdup.ts";
import { describeInstance, printReaped } from "../views/instance.ts";

interface Target {
  address: string;
  timeoutMs: number | undefined;
}

const FORCE = "skip the proof: end turns, jobs and side processes";

export function addLifecycleCommands(program: Command): void {
  waitingCommand(program, "wake <address>", "start an instance, and return once it is active", ["wake coder/task-12"])
    .option("--fresh", "start a new conversation")
    .action(act<{ fresh?: boolean }>("be active", (api, at, { fresh }) => api.instances.wake.mutate({ ...at, fresh })));

  waitingCommand(program, "suspend <address>", "make an idle instance cold now, or name what blocks that", [
    "suspend coder/task-12",
    "suspend coder/task-12 --force",
  ])
    .option("--force", FORCE)
    .action(
      act<{ force?: boolean }>("go cold", (api, at, { force }) => api.instances.suspend.mutate({ ...at, force })),
    );

  waitingCommand(program, "restart <address>", "end the run and start the next", ["restart coder"])
    .option("--force", FORCE)
    .action(
      act<{ force?: boolean }>("restart", (api, at, { force }) => api.instances.restart.mutate({ ...at, force })),
    );

  waitingCommand(program, "interrupt <address>", "end the current turn", ["interrupt coder/task-12"]).action(
    act("end its turn", (api, at) => api.instances.interrupt.mutate(at)),
  );

  waitingCommand(program, "close <address>", "end all that it started, and refuse messages until a wake", [
    "close coder/task-12",
  ]).action(act("close", (api, at) => api.instances.close.mutate(at)));

  waitingCommand(program, "move <address>", "place an instance anew, leaving its conversation behind", [
    "move coder/task-12 --to build-2",
  ])
    .option("--to <host>", "the new host (default: the best that fits)")
    .option("--force", "move it although it is busy, or its host is unreachable")
    .action(
      act<{ to?: string; force?: boolean }>("move", async (api, at, { to, force }) => {
        const { session, host } = await api.instances.get.query({ address: at.address });
        if (session) note(`Moving forgets session ${session}. Its transcript and workspace stay on ${host}.`);
        return api.instances.move.mutate({ ...at, to, force });
      }),
    );

  waitingCommand(program, "adopt <address>", "continue a conversation that began outside Torpor", [
    "adopt coder/task-12 --session 0b6f3c1e-… --workspace ~/src/app",
  ])
    .requiredOption("--session <id>", "the harness's id for the conversation")
    .option("--host <name>", "the host that has its transcript")
    .option("--workspace <dir>", "the folder on that host that it ran in")
    .action(
      act<{ session: string; host?: string; workspace?: string }>("adopt it", (api, at, { session, host, workspace }) =>
        api.instances.adopt.mutate({ ...at, session, host, workspace: workspace && hostPath(workspace) }),
      ),
    );

  waitingCommand(program, "reap <address>", "end an instance's side processes", ["reap coder/task-12 --dry-run"])
    .option("--dry-run", "only say what would be ended and spared")
    .action(async (address: string, { dryRun = false, ...options }: WaitOptions & { dryRun?: boolean }) => {
      const api = connect(options);
      const reaping = api.instances.reap.mutate({ address, dryRun, timeoutMs: options.timeout });
      const report = await withProgress(`Waiting for ${address} to be reaped`, reaping, holdupOf(api, address));
      await printResult(options, report, () => printReaped(report, dryRun));
    });
}

/** The action of a command that asks something of one instance, waits for it, and prints the instance. */
function act<Options = object>(
  goal: string,
  ask: (api: Client, target: Target, options: Options) => Promise<Instance>,
): (address: string, options: WaitOptions & Options) => Promise<void> {
  return async (address, options) => {
    const api = connect(options);
    const asked = ask(api, { address, timeoutMs: options.timeout }, options);
    const instance = await withProgress(`Waiting for ${address} to ${goal}`, asked, holdupOf(api, address));
    await printResult(options, instance, describeInstance);
  };
}

/** The host has no idea of this shell's folder, but expands `~` itself. */
function hostPath(path: string): string {
  return path.startsWith("~") ? path : resolve(path);
}
