const words = process.argv.slice(2);

/** `npm run bench wake rounds=50` names a benchmark and sets one of its sizes. */
export const parsedArguments = {
  names: words.filter((word) => !word.includes("=")),
  sizes: new Map(words.filter((word) => word.includes("=")).map((word) => word.split("=") as [string, string])),
};

/** The default is the size that the goal is stated for. */
export function size(name: string, fallback: number): number {
  const value = Number(parsedArguments.sizes.get(name) ?? fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a whole number above zero.`);
  return value;
}
