import { explainError } from "../explain-error.ts";

/** The words of a refusal that was meant. An outage or a bug is thrown again, so that the work is tried later. */
export function whyRefused(error: unknown): string {
  const { code, message } = explainError(error);
  if (code === "SERVICE_UNAVAILABLE" || code === "INTERNAL_SERVER_ERROR") throw error;
  return message;
}
