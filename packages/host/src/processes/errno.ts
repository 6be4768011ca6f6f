function expected(codes: string[], error: unknown): undefined {
  if (!codes.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
}

/** Gives `undefined` for these error codes alone. Any other failure must not pass for "it is gone". */
export function unless<Result>(codes: string[], attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    return expected(codes, error);
  }
}

export function unlessAsync<Result>(codes: string[], attempt: Promise<Result>): Promise<Result | undefined> {
  return attempt.catch((error) => expected(codes, error));
}
