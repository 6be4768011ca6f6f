import { safeText } from "@torpor/core/safe-text";
import { toast } from "sonner";
import { localTimes } from "../words/times.ts";
import { lostAt } from "./connection.ts";

export const describeError = (error: unknown): string =>
  lostAt.get() !== null
    ? "The connection to the control plane was lost before it answered."
    : localTimes(safeText(error instanceof Error ? error.message : String(error)));

/** Does what a person asked for, and tells them in words if it fails. Resolves to whether it worked. */
export async function act(failure: string, work: () => Promise<unknown>): Promise<boolean> {
  // The socket would keep the request and send it on reconnecting, when it may no longer be wanted.
  if (lostAt.get() !== null) {
    toast.error(failure, { description: "The dashboard is not connected, so nothing was sent." });
    return false;
  }
  try {
    await work();
    return true;
  } catch (error) {
    toast.error(failure, { description: describeError(error), duration: 10_000 });
    return false;
  }
}
