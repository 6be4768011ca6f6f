import type { Ask, Asks } from "@torpor/core/link/frames";
import type { Engine } from "@torpor/host/engine/engine";

/** Answers a question that changes nothing. What is seldom asked for is loaded only then. */
export async function answer({ host, fleet }: Engine, ask: Ask): Promise<Asks[Ask["type"]]["answer"]> {
  const { holdings } = host;
  switch (ask.type) {
    case "measure": {
      const tree = await host.sampler.refresh(holdings.runsOf(ask.address), holdings.leftoversOf(ask.address));
      return { sample: host.sampler.samples().get(ask.address) ?? null, tree: tree.flatMap((each) => each.tree) };
    }
    case "reapPlan": {
      const workspace = fleet.instance(ask.address)?.workspace ?? null;
      return (await host.processes.reap(holdings.enclosures(ask.address), { strangers: true, workspace, dryRun: true }))
        .report;
    }
    case "logs":
      for (const run of holdings.runsOf(ask.address)) run.files?.stderr.pump();
      return { text: host.logs.tail(ask.address, ask.lines) };
    case "screen": {
      const { readScreen } = await import("@torpor/host/terminal/screen");
      const runDir = holdings.runsOf(ask.address)[0]?.folder?.path ?? null;
      return { text: await readScreen({ runDir, keepDir: host.paths.instance(ask.address, "keep") }) };
    }
    case "probe":
      return (await import("./probe.ts")).probe(ask.spec, host.surroundings, ask.version);
    case "scan":
      return (await import("@torpor/host/scan/unmanaged")).scanUnmanaged();
  }
}
