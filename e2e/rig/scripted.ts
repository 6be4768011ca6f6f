import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentFiles, Tables } from "./agent-files.ts";

const SOURCE = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));

export interface ScriptedOptions {
  /** Laid over an on-demand manifest with no rate limit. */
  manifest?: Tables;
  /** `false` makes an agent that doesn't offer to be asked before a teardown. */
  quiesce?: boolean;
  /** It is ready only once this name is released. */
  holdStart?: string;
}

/** A frame that the agent read, and which of its processes read it. */
export interface SeenFrame {
  pid: number;
  key: string;
  kind: string;
  trigger?: { source: string; actor: string; payload: Record<string, unknown> };
  [field: string]: unknown;
}

/** The test's side of scripted-agent.mjs, which lists what a payload can ask for. */
export class ScriptedAgent {
  constructor(readonly folder: string) {}

  static files({ manifest = {}, ...options }: ScriptedOptions): AgentFiles {
    return {
      files: { "agent.mjs": readFileSync(SOURCE, "utf8") },
      manifest: {
        ...manifest,
        run: { command: process.execPath, args: ["agent.mjs", JSON.stringify(options)], ...manifest.run },
        lifecycle: { residency: "on-demand", ...manifest.lifecycle },
        gateway: { per_minute: 0, ...manifest.gateway },
      },
    };
  }

  /** Lets go of whatever holds, or will hold, on this name: a turn, a job or a start. */
  release(name: string): void {
    writeFileSync(join(this.folder, `released-${name}`), "");
  }

  /** How it answers `quiesce` from now on. `hold` answers once this is called again. */
  onQuiesce(answer: "quiescent" | "busy" | "fail" | "hold"): void {
    writeFileSync(join(this.folder, "quiesce.new"), answer);
    renameSync(join(this.folder, "quiesce.new"), join(this.folder, "quiesce"));
  }

  /** Every frame that any of its runs has read, in order. */
  frames(kind?: string): SeenFrame[] {
    const path = join(this.folder, "frames.jsonl");
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line): SeenFrame => JSON.parse(line)).filter((frame) => !kind || frame.kind === kind);
  }

  /** The `text` of every request that it has read, in order. */
  texts(): unknown[] {
    return this.frames("request").map((frame) => frame.trigger?.payload.text);
  }
}
