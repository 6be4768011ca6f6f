import { resolve } from "node:path";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Enclosure } from "@torpor/core/reap/enclosure";
import { anchorArguments, locateCommand } from "../runs/locate.ts";
import type { Program } from "../runs/script.ts";
import { prepareWorkspace, type Workspace } from "../workspace/prepare.ts";
import { expandTilde } from "../workspace/tilde.ts";
import type { Host } from "./host.ts";

interface SiteRequest {
  address: string;
  launch: Launch;
  /** Its `AGENT_HOME` is replaced if that is to be a copy. */
  env: Record<string, string>;
  enclosure: Enclosure;
  signal: AbortSignal;
}

/** Where a run works, and how its programs are found from there. */
export interface Site extends Workspace {
  locate(program: Program): Program;
}

export async function prepareSite(host: Host, { address, launch, env, enclosure, signal }: SiteRequest): Promise<Site> {
  const { spec, key } = launch;
  if (spec.copiesHome) {
    env.AGENT_HOME = await (await import("../workspace/home-copy.ts")).copyHome({ home: host.paths.home, spec, key });
  }
  if (spec.scratch && !spec.workspace) {
    const cwd = await (await import("../workspace/scratch.ts")).createScratch({ home: host.paths.home, spec, key });
    const usual = resolve(spec.home, expandTilde(spec.workingDir));
    return {
      cwd,
      workspace: cwd,
      ownWorktree: true,
      locate: ({ command, args }) => ({
        command: locateCommand(command, [usual, spec.home], env.PATH),
        args: anchorArguments(args, usual),
      }),
    };
  }
  const workspace = await prepareWorkspace({
    home: host.paths.home,
    spec,
    key,
    recorded: launch.workspace,
    env,
    signal,
    log: (text) => host.logs.append(address, text),
    contain: host.processes.contain(enclosure),
  });
  return {
    ...workspace,
    locate: ({ command, args }) => ({ command: locateCommand(command, [workspace.cwd, spec.home], env.PATH), args }),
  };
}
