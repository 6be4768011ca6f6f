import type { ApiError } from "../errors.ts";
import { explainError } from "../explain-error.ts";
import type { Plane } from "../plane.ts";

/** Explains an error for the caller, and logs it if it is the server's fault. */
export function reportError({ log }: Plane, error: unknown, path: string | undefined): ApiError {
  const explained = explainError(error);
  const cause = error instanceof Error && error.name === "TRPCError" ? (error.cause ?? error) : error;
  if (explained.code === "SERVICE_UNAVAILABLE") log.warn({ path }, explained.message);
  else if (explained.code === "INTERNAL_SERVER_ERROR" && !isHangUp(cause as NodeJS.ErrnoException | null)) {
    log.error({ err: cause, path }, "a request failed");
  }
  return explained;
}

function isHangUp(error: NodeJS.ErrnoException | null): boolean {
  return error?.name === "AbortError" || error?.code === "ERR_STREAM_PREMATURE_CLOSE" || error?.code === "ECONNRESET";
}
