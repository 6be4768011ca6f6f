interface Waiting<Input, Output> {
  input: Input;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

/**
 * Runs one batch at a time, of whatever came while the last was running. A lone call waits for nothing, and under
 * load many share a statement and a commit. A batch ends once its inputs' weights reach 1.
 */
export function inBatches<Input, Output>(
  run: (inputs: Input[]) => Promise<Output[]>,
  weigh: (input: Input) => number,
): (input: Input) => Promise<Output> {
  const queue: Waiting<Input, Output>[] = [];
  let running = false;

  async function drain(): Promise<void> {
    running = true;
    while (queue.length > 0) {
      let weight = 0;
      const last = queue.findIndex(({ input }) => {
        weight += weigh(input);
        return weight >= 1;
      });
      const batch = queue.splice(0, last < 0 ? queue.length : last + 1);
      try {
        const outputs = await run(batch.map(({ input }) => input));
        for (const [index, output] of outputs.entries()) batch[index]?.resolve(output);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    running = false;
  }

  return (input) =>
    new Promise((resolve, reject) => {
      queue.push({ input, resolve, reject });
      if (!running) void drain();
    });
}
