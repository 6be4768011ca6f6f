export interface Finding {
  what: string;
  figure: string;
  goal?: string;
  met?: boolean;
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ms`;
export const mib = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export function ratioAtMost(what: string, ours: number, theirs: number, most: number): Finding {
  return { what, figure: (ours / theirs).toFixed(2), goal: `at most ${most}`, met: ours / theirs <= most };
}

/** As Markdown, ready for docs/performance.md. */
export function printFindings(name: string, findings: Finding[]): void {
  console.log(`\n### ${name}\n\n| What | Figure | Goal | Met |\n|---|---|---|---|`);
  for (const { what, figure, goal = "", met } of findings) {
    console.log(`| ${what} | ${figure} | ${goal} | ${met === undefined ? "" : met ? "yes" : "**no**"} |`);
  }
}
