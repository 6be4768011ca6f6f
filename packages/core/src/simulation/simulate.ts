import { Stage } from "./stage.ts";
import { World } from "./world.ts";

/** Runs `count` seeds, and returns how often each kind of thing happened. A failure throws with its seed and trace. */
export function simulate(from: number, count: number): Map<string, number> {
  const seen = new Map<string, number>();
  for (let seed = from; seed < from + count; seed++) {
    if (attempt(seed, seen, null) === null) continue;
    // Tracing is slow, and a seed always runs the same way.
    const trace: string[] = [];
    const failure = attempt(seed, seen, trace);
    throw new Error(`${trace.join("\n")}\n\nSeed ${seed}: ${failure}. To repeat it: npm run simulate -- 1 ${seed}`);
  }
  return seen;
}

function attempt(seed: number, seen: Map<string, number>, trace: string[] | null): string | null {
  try {
    new World(new Stage(seed, seen, trace)).run();
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}
