import type { AgentSpec } from "@torpor/core/manifest/spec";

/** For a harness that has no hook to hold a tool with. To start it anyway would be to ignore a gate. */
export function refuseAskTools({ askTools, driver }: AgentSpec): void {
  if (askTools.length === 0) return;
  throw new Error(
    `the ${driver} driver can't hold the tools in run.ask_tools. Use the harness's own approval settings`,
  );
}
