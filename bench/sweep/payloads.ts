import { KiB, MAX_OUTPUT_BYTES, MAX_PAYLOAD_BYTES, MiB } from "@torpor/core/limits";
import type { Rig } from "../../e2e/rig/rig.ts";
import { type Finding, ms } from "../kit/report.ts";
import { interleave, median, timed } from "../kit/sample.ts";
import { webhook } from "../kit/webhook.ts";

/** Room for the frame around the text. */
const SLACK = 100;
const SIZED_AGENT = `#!${process.execPath}
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { kind, trigger } = JSON.parse(line);
  const answer = kind === "hello" ? { kind: "ready", ok: true } : { output: "x".repeat(trigger.payload.answer ?? 1) };
  console.log(JSON.stringify(answer));
});`;

/** From an HTTP send until its answer has been read, as payloads and answers grow to their limits. */
export async function timePayloads(rig: Rig, database: string, rounds: number): Promise<Finding[]> {
  const manifest = { lifecycle: { residency: "on-demand" }, gateway: { per_minute: 0 } };
  await rig.apply("sized", { manifest, script: SIZED_AGENT });
  const post = webhook(rig.connection);

  async function grow(what: string, sizes: number[], payloadOf: (bytes: number) => object): Promise<Finding> {
    const contenders = sizes.map((bytes) => {
      const body = JSON.stringify(payloadOf(bytes - SLACK));
      return [`${bytes / KiB} KiB`, () => timed(() => post("sized", { body, wait: true }))] as const;
    });
    const samples = Object.entries(await interleave(Object.fromEntries(contenders), rounds));
    const [before = 0, last = 0] = samples.slice(-2).map(([, times]) => median(times));
    return {
      what: `${what}, ${database}`,
      figure: samples.map(([name, times]) => `${name}: ${ms(median(times))}`).join("; "),
      goal: "the last step at most 1.5 times linear",
      met: last / before <= (1.5 * (sizes.at(-1) as number)) / (sizes.at(-2) as number),
    };
  }

  return [
    await grow("payloads", [KiB, 16 * KiB, 256 * KiB, MAX_PAYLOAD_BYTES], (bytes) => ({ text: "x".repeat(bytes) })),
    await grow("answers", [KiB, MiB, 16 * MiB, MAX_OUTPUT_BYTES], (answer) => ({ answer })),
  ];
}
