const pending: (() => unknown)[] = [];

/** Runs when the benchmark ends, however it does, last first. */
export function afterwards(cleanup: () => unknown): void {
  pending.push(cleanup);
}

export async function runCleanups(): Promise<void> {
  for (let cleanup = pending.pop(); cleanup; cleanup = pending.pop()) {
    await Promise.resolve().then(cleanup).catch(console.error);
  }
}
