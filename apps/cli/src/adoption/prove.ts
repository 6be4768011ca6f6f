import { setTimeout as sleep } from "node:timers/promises";
import type { Spread } from "@torpor/core/percentile";
import type { Proof } from "@torpor/core/proof/report";
import { connect } from "../connect.ts";
import type { WaitOptions } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { formatBytes } from "../output/format.ts";
import { note, print, printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { printTable } from "../output/table.ts";

const LOOK_EVERY_MS = 100;

export async function prove(agent: string, options: WaitOptions & { cycles?: number }): Promise<void> {
  const { proofs, agents } = connect();
  const input = { agent, cycles: options.cycles };
  note((await proofs.warning.query(input)).warning);

  let interrupted = false;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (interrupted = true));
  const deadline = performance.now() + (options.timeout ?? Number.POSITIVE_INFINITY);
  let proof = await proofs.start.mutate(input);
  const { id } = proof;
  async function follow(): Promise<void> {
    while (proof.status === "running") {
      await sleep(LOOK_EVERY_MS);
      // A proof that nobody waits for would go on spending tokens.
      const givenUp = interrupted || performance.now() > deadline;
      proof = await (givenUp ? proofs.cancel.mutate({ id }) : proofs.get.query({ id }));
    }
  }
  await withProgress(`Proving ${agent}`, follow(), async () => {
    const cycle = Math.min(proof.cycles.length + 1, proof.plannedCycles);
    return proof.doing && `${proof.doing} (cycle ${cycle} of ${proof.plannedCycles})`;
  });

  if (proof.status === "abandoned") {
    const why = performance.now() > deadline ? "It was cancelled when --timeout ran out." : proof.doing;
    throw new Failure(EXIT.failed, `The proof did not finish. ${why}`);
  }
  await printResult(options, proof, printProof);
  if (!proof.passed) process.exitCode = EXIT.failed;
  else if (!options.json && (await agents.get.query({ name: agent })).spec.policy.residency === "always") {
    note(`Next: torpor rollout start --select agent=${agent} --set lifecycle.residency=on-demand --dry-run`);
  }
}

async function printProof({ agent, passed, checks, sizes, plannedCycles }: Proof): Promise<void> {
  await printTable(checks, [
    { title: "check", value: (check) => check.name },
    {
      title: "result",
      value: (check) => (check.passed === null ? "n/a" : check.passed ? "passed" : "FAILED"),
      color: (check) => (check.passed === null ? "dim" : check.passed ? "green" : "red"),
    },
    { title: "detail", value: (check) => check.detail },
  ]);
  if (plannedCycles > 1 && sizes.length > 0) {
    const times = ({ p50, p95 }: Spread): string => `${Math.round(p50)} / ${Math.round(p95)} ms`;
    const signed = (value: number, text: string): string => (value < 0 ? text : `+${text}`);
    print("");
    await printTable(sizes, [
      { title: "conversation", value: (row) => row.size },
      { title: "cycles", value: (row) => row.cycles, numeric: true },
      { title: "ready p50/p95", value: (row) => times(row.readyMs), numeric: true },
      { title: "cold answer", value: (row) => times(row.coldMs), numeric: true },
      { title: "warm answer", value: (row) => times(row.warmMs), numeric: true },
      { title: "released", value: (row) => formatBytes(row.freedBytes.p50), numeric: true },
      {
        title: "drift per cycle",
        value: ({ drift }) =>
          drift &&
          `${signed(drift.coldMs, drift.coldMs.toFixed(1))} ms, ${signed(drift.freedBytes, formatBytes(drift.freedBytes))}`,
      },
    ]);
  }
  const failed = checks.filter((check) => check.passed === false).map(({ name }) => name);
  print(passed ? `\n${agent} passed.` : `\n${agent} failed: ${failed.join(", ")}.`);
}
