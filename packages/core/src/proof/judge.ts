import prettyBytes from "pretty-bytes";
import type { HarnessTraits } from "../lifecycle/words.ts";
import { spreadOf } from "../percentile.ts";
import type { Breakdown, Check, CheckName, Cycle } from "./report.ts";

type Verdict = Omit<Check, "name">;

const JUDGES: Record<CheckName, (cycles: Cycle[]) => Verdict> = {
  memory(cycles) {
    const bytes = prettyBytes(
      median(cycles, ({ freed }) => freed.pssBytes),
      { binary: true },
    );
    const threads = median(cycles, ({ freed }) => freed.threads);
    const processes = median(cycles, ({ freed }) => freed.processes);
    const passed = cycles.every(({ freed }) => freed.pssBytes > 0 && freed.processes > 0);
    return { passed, detail: `A teardown released ${bytes}, ${threads} threads and ${processes} processes.` };
  },
  survivors(cycles) {
    const left = [...new Set(cycles.flatMap(({ survivors }) => survivors))];
    if (left.length === 0) return { passed: true, detail: "No process was left once it was cold." };
    return {
      passed: false,
      detail: `It leaked processes, which were still running once it was cold: ${left.join("; ")}`,
    };
  },
  readiness: (cycles) => ({
    passed: true,
    detail: `From cold, it was ready in ${median(cycles, ({ readyMs }) => readyMs)} ms.`,
  }),
  response(cycles) {
    const [cold, warm] = [median(cycles, ({ coldMs }) => coldMs), median(cycles, ({ warmMs }) => warmMs)];
    return { passed: true, detail: `It answered in ${cold} ms from cold, and in ${warm} ms when warm.` };
  },
  continuity: (cycles) =>
    always(
      cycles.map(({ remembered }) => remembered),
      "The conversation came back",
      "The conversation was lost",
      "it sends no session, so it has no conversation to resume",
    ),
  "working-state": (cycles) =>
    always(
      cycles.map(({ fileKept }) => fileKept),
      "The file that it wrote before the teardown was read back",
      "The file that it wrote before the teardown was not read back",
      "only a harness can be asked to write a file",
    ),
  "tool-call": (cycles) =>
    always(
      cycles.map(({ toolCalls }) => (toolCalls === null ? null : toolCalls > 0)),
      "It called a tool after the wake",
      "It called no tool after the wake",
      "only a harness reports tool calls",
    ),
  authentication: (cycles) => unchanged(cycles, ({ auth }) => auth, "kind of authentication"),
  mcp: (cycles) => unchanged(cycles, describeServers, "MCP servers"),
};

/** The verdict on each check, from the cycles that were completed and whatever stopped the rest. */
export function judge(cycles: Cycle[], breakdown: Breakdown | null): Check[] {
  return (Object.keys(JUDGES) as CheckName[]).map((name) => {
    if (breakdown?.check === name) return { name, passed: false, detail: breakdown.error };
    if (cycles.length === 0) return { name, passed: null, detail: "Not reached." };
    return { name, ...JUDGES[name](cycles) };
  });
}

function median(cycles: Cycle[], figure: (cycle: Cycle) => number): number {
  return Math.round(spreadOf(cycles.map(figure))?.p50 ?? 0);
}

function always(seen: (boolean | null)[], good: string, bad: string, notApplicable: string): Verdict {
  const judged = seen.filter((held) => held !== null);
  if (judged.length === 0) return { passed: null, detail: `Does not apply: ${notApplicable}.` };
  const failures = judged.filter((held) => !held).length;
  const count = judged.length === 1 ? "" : ` in ${failures || judged.length} of ${judged.length} cycles`;
  return { passed: failures === 0, detail: `${failures === 0 ? good : bad}${count}.` };
}

function unchanged(cycles: Cycle[], read: (traits: HarnessTraits) => string | null, what: string): Verdict {
  const changed = cycles.find(({ before, after }) => read(before) !== read(after));
  if (changed) {
    const [before, after] = [read(changed.before) ?? "none", read(changed.after) ?? "none"];
    return { passed: false, detail: `Before the teardown: ${before}. After the wake: ${after}.` };
  }
  const value = cycles.map(({ after }) => read(after)).find((seen) => seen !== null);
  if (value === undefined) return { passed: null, detail: `Does not apply: it reports no ${what}.` };
  return { passed: true, detail: `The same after the wake: ${value}.` };
}

function describeServers({ mcpServers }: HarnessTraits): string | null {
  const servers = mcpServers?.map(({ name, status }) => `${name} (${status})`).sort();
  return servers?.length ? servers.join(", ") : null;
}
