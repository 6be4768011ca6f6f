export interface Problem {
  /** From 1, or `null` when it is about the whole file. */
  line: number | null;
  message: string;
}

/** A manifest, configuration file or setting that can't be used. Each line of the message is `file:line: cause`. */
export class ManifestError extends Error {
  override name = "ManifestError";
  readonly problems: Problem[];

  constructor(path: string, problems: Problem[]) {
    super(problems.map((problem) => locate(path, problem)).join("\n"));
    this.problems = problems;
  }
}

export function locate(path: string, { line, message }: Problem): string {
  return line === null ? `${path}: ${message}` : `${path}:${line}: ${message}`;
}
