import type { CommanderError } from "commander";
import { note } from "./output/print.ts";

export const EXIT = { failed: 1, badInput: 2, refused: 3 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

/** Ends a command. The message says what happened and what to do. */
export class Failure extends Error {
  override readonly name = "Failure";
  readonly status: ExitStatus;

  constructor(status: ExitStatus, message: string) {
    super(message);
    this.status = status;
  }
}

export class NoServer extends Failure {
  readonly noServer = true;
}

/** By name, because each of the build's two bundles has the class. */
const isFailure = (error: unknown): error is Failure => error instanceof Error && error.name === "Failure";

interface ApiError {
  data?: {
    code?: string;
    httpStatus?: number;
    blockers?: { kind: string; detail: string }[] | null;
    retryAfterSeconds?: number | null;
  };
}

const STATUS_OF_CODE = new Map<string | undefined, ExitStatus>([
  ["BAD_REQUEST", EXIT.badInput],
  ["NOT_FOUND", EXIT.badInput],
  ["PAYLOAD_TOO_LARGE", EXIT.badInput],
  ["CONFLICT", EXIT.refused],
  ["TOO_MANY_REQUESTS", EXIT.refused],
]);

/** The server gave no answer, as opposed to a refusal. */
export function isUnreachable(error: unknown): boolean {
  if (isFailure(error) && "noServer" in error) return true;
  return error instanceof Error && error.name === "TRPCClientError" && !(error as ApiError).data;
}

/** The server, its database or a host is away, and may be back. */
export function isOutage(error: unknown): boolean {
  return isUnreachable(error) || (error as ApiError).data?.code === "SERVICE_UNAVAILABLE" || isFromProxy(error);
}

/** A request may have been carried out, and only its reply lost. */
export function isCutOff(error: unknown): boolean {
  const { code = "" } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
  return ["ECONNRESET", "EPIPE", "ETIMEDOUT"].includes(code) || isFromProxy(error);
}

/** What a proxy answers while the server behind it is away. */
function isFromProxy(error: unknown): boolean {
  const { code, httpStatus = 0 } = (error as ApiError).data ?? {};
  return code === "INTERNAL_SERVER_ERROR" && [502, 503, 504].includes(httpStatus);
}

/** Any error as the words and the exit status that a person gets. */
export function asFailure(error: unknown): Failure {
  if (isFailure(error)) return error;
  if (!(error instanceof Error)) return new Failure(EXIT.failed, String(error));
  if (isFailure(error.cause)) return error.cause;
  if (error.name === "ManifestError" || error.name === "AddressError") return new Failure(EXIT.badInput, error.message);
  if ((error.cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED") {
    return new Failure(EXIT.failed, `${error.message}\nIf it isn't running, start it with: torpor up`);
  }

  const { code, blockers, retryAfterSeconds } = (error as ApiError).data ?? {};
  const lines = [error.message, ...(blockers ?? []).map(({ kind, detail }) => `  ${kind}: ${detail}`)];
  if (retryAfterSeconds && !/try again/i.test(error.message)) lines.push(`Try again in ${retryAfterSeconds} s.`);
  return new Failure(STATUS_OF_CODE.get(code) ?? EXIT.failed, lines.join("\n"));
}

/** Prints the error and sets the exit status. A command that goes on after one keeps the status of the first. */
export function reportFailure(error: unknown): void {
  if (String((error as CommanderError).code).startsWith("commander.")) {
    // Commander has printed the help, the version or its complaint already.
    process.exitCode = (error as CommanderError).exitCode === 0 ? 0 : EXIT.badInput;
    return;
  }
  const failure = asFailure(error);
  note(`error: ${failure.message}`);
  if (process.env.TORPOR_DEBUG && error instanceof Error) note(error.stack ?? "");
  process.exitCode ||= failure.status;
}
