import type { Page } from "@playwright/test";
import { KiB, MiB } from "@torpor/core/limits";
import type { Rig } from "../../e2e/rig/rig.ts";
import { type Finding, ms } from "../kit/report.ts";
import { timeLoads } from "./loading.ts";

const PROSE = "It now keeps the **first** key, and `charge.ts` has a test for a timeout.\n\n";

// Each answer is `piece`, repeated up to `length`.
const WRITER = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { piece, length } = JSON.parse(line).trigger?.payload ?? {};
  console.log(JSON.stringify(piece ? { output: "".padEnd(length, piece) } : { kind: "ready", ok: true }));
});`;

const CONVERSATIONS = [
  { name: "30 messages and answers of 1 KiB", count: 30, asked: KiB, length: KiB, piece: PROSE },
  { name: "30 of 11 KiB, the answers in Markdown", count: 30, asked: 11 * KiB, length: 11 * KiB, piece: PROSE },
  { name: "30 answers of 11 KiB that are slow to parse", count: 30, asked: 10, length: 11 * KiB, piece: "~a" },
  { name: "30 messages and answers of 0.9 MiB", count: 30, asked: 900 * KiB, length: 900 * KiB, piece: PROSE },
  { name: "An answer of 60 MiB", count: 1, asked: 10, length: 60 * MiB, piece: PROSE },
];

export async function timeConversations(page: Page, rig: Rig, rounds: number): Promise<Finding[]> {
  await rig.apply("writer", {
    files: { "writer.cjs": WRITER },
    manifest: {
      run: { command: process.execPath, args: ["writer.cjs"] },
      lifecycle: { residency: "on-demand", key: "key" },
      gateway: { per_minute: 0 },
    },
  });
  const findings: Finding[] = [];
  for (const [index, { name, count, asked, length, piece }] of CONVERSATIONS.entries()) {
    const address = `writer/${index}`;
    for (let sent = 0; sent < count; sent++) await rig.send(address, { text: "".padEnd(asked, PROSE), piece, length });
    const last = `[aria-label=Messages] li:nth-child(${count}) ${length < 12_000 ? ".markdown" : "button"}`;
    const { shownMs, frozenMs } = await timeLoads(page, [name, `/instance?address=${address}`, last], rounds);
    findings.push({ what: `A conversation: ${name}`, figure: `${ms(shownMs)}, frozen for ${ms(frozenMs)}` });
  }
  return findings;
}
