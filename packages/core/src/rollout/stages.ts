/** A stage as a person writes it: a number of instances such as `1`, or a share such as `25%`. */
const STAGE: RegExp = /^(?:[1-9]\d{0,8}|\d{1,3}(?:\.\d+)?%)$/;

export const shareOf = (stage: string): number | null => (stage.endsWith("%") ? Number.parseFloat(stage) / 100 : null);

/** What is wrong with a list of stages, if anything. */
export function faultInStages(stages: string[]): string | null {
  const highest = { share: 0, count: 0 };
  for (const stage of stages) {
    const share = shareOf(stage);
    if (!STAGE.test(stage) || share === 0 || (share ?? 0) > 1) {
      return `${JSON.stringify(stage)} is not a stage. Give a number of instances or a share, as in 1,25%,100%.`;
    }
    const [kind, value] = share === null ? (["count", Number(stage)] as const) : (["share", share] as const);
    if (value <= highest[kind]) return `Stages only grow, but ${stage} is no larger than one before it.`;
    highest[kind] = value;
  }
  return shareOf(stages.at(-1) ?? "") === 1 ? null : "The last stage must be 100%, as in 1,25%,100%.";
}

/** How many of `total` instances each stage has. None has fewer than the one before. */
export function stageSizes(stages: string[], total: number): number[] {
  let size = 0;
  return stages.map((stage) => {
    const share = shareOf(stage);
    // Rounding keeps 7% of 100 from coming out as 8.
    const wanted = share === null ? Number(stage) : Math.ceil(Math.round(share * total * 1e6) / 1e6);
    size = Math.min(total, Math.max(size, wanted));
    return size;
  });
}
