import { existsSync } from "node:fs";
import { ProcSource } from "./proc.ts";
import type { Source } from "./source.ts";

export type Containment = "cgroup" | "proc" | "ps";

/** The variant that `TORPOR_CONTAINMENT` asks for, or `null` for the best that the machine has. */
export function wantedContainment(): Containment | null {
  const wanted = process.env.TORPOR_CONTAINMENT;
  if (!wanted) return null;
  if (wanted === "cgroup" || wanted === "proc" || wanted === "ps") return wanted;
  throw new Error(`TORPOR_CONTAINMENT is ${JSON.stringify(wanted)}. Set it to cgroup, proc or ps, or leave it unset.`);
}

export async function openSource(wanted: Containment | null): Promise<Source> {
  if (wanted === null ? existsSync("/proc/self/stat") : wanted !== "ps") return new ProcSource();
  const { PsSource } = await import("./ps.ts");
  return new PsSource();
}
