import type { Session } from "@torpor/core/lifecycle/words";
import { baseEnvironment } from "../runs/environment.ts";
import type { Host } from "./host.ts";
import type { Run } from "./run.ts";

/** Has the driver confirm and copy the conversation's transcript. Throws if it is not on disk. */
export async function keepTranscript(host: Host, run: Run, session: Session | null): Promise<void> {
  const { address, spec, released } = run.origin;
  const driver = run.dialogue?.driver;
  if (!driver?.keep || !session || !released || !run.folder) return;
  const { cwd, ownWorktree } = released;
  // The environment holds secrets, so it is built again and never journalled.
  const env = baseEnvironment(spec, host.surroundings);
  const keepDir = host.paths.instance(address, "keep");
  await driver.keep({ address, cwd, ownWorktree, env, runDir: run.folder.path, keepDir }, session);
}
