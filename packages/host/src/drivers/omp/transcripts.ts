import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Launch } from "@torpor/core/lifecycle/effects";
import type { Place } from "../driver.ts";
import { type Recalled, recall, refuseFlags } from "../transcripts/recall.ts";
import { refuseIfRunning } from "../transcripts/sole-process.ts";
import { homeOf, type TranscriptStore } from "../transcripts/store.ts";

/** The conversation to resume, which no other process may have open. */
export async function recallOmp(place: Place, { spec, session }: Launch): Promise<Recalled> {
  refuseFlags(spec.args, ["--resume", "-r", "--continue", "-c", "--session", "--fork"]);
  const recalled = await recall(ompTranscripts(place), place, session);
  if (recalled.transcript) await refuseIfRunning(recalled.transcript, "omp", session?.memo === null ? place.cwd : null);
  return recalled;
}

export function ompTranscripts(place: Place): TranscriptStore {
  return {
    root: resolve(place.cwd, dataFolder(place), "sessions"),
    depth: 1,
    name: /_([\w-]+)\.jsonl$/,
    describe: ({ type, cwd }) => ({ spoken: type === "message", cwd: type === "session" ? cwd : undefined }),
  };
}

/** As OMP works it out: the XDG folder counts only if it has been made. */
function dataFolder(place: Place): string {
  const { OMP_PROFILE, PI_PROFILE, PI_CODING_AGENT_DIR, PI_CONFIG_DIR, XDG_DATA_HOME } = place.env;
  const name = OMP_PROFILE ?? PI_PROFILE;
  const profile = name && name !== "default" ? ["profiles", name] : [];
  if (PI_CODING_AGENT_DIR && profile.length === 0) return PI_CODING_AGENT_DIR;
  const xdg = XDG_DATA_HOME && join(XDG_DATA_HOME, "omp", ...profile);
  return xdg && existsSync(xdg) ? xdg : join(homeOf(place), PI_CONFIG_DIR || ".omp", ...profile, "agent");
}
