import { safeLine } from "@torpor/core/safe-text";
import type { LeftRunning } from "@torpor/host/engine/settle";

export function describeLeftRunning(left: LeftRunning[]): string {
  const lines = left.map(({ address, pid, why }) => safeLine(`  ${address}${pid ? ` (pid ${pid})` : ""}: ${why}`, 200));
  return ["Left running:", ...lines, "The next start adopts them. Or end them with: torpor down --force"].join("\n");
}
