import type { DriverReport } from "@torpor/core/lifecycle/driver";
import type { Session } from "@torpor/core/lifecycle/words";
import * as z from "zod";

const memoSchema = z.object({
  /** Where the harness writes the transcript. */
  path: z.string().nullable().catch(null),
  /** The harness says that the conversation has no messages, as after a command that starts a new one. */
  empty: z.boolean().catch(false),
  /** An id from this run's last whole turn. A transcript without it has not been kept up. */
  latest: z.string().nullable().catch(null),
});

export type Memo = z.infer<typeof memoSchema>;

export function sessionReport(id: string, path: string | null, empty = false): DriverReport {
  return { type: "session", id, memo: JSON.stringify({ path, empty }) };
}

/** The session after a turn, with something that the transcript must now contain. */
export function turnReport(id: string, path: string | null, latest: string): DriverReport {
  return { type: "session", id, memo: JSON.stringify({ path, latest }) };
}

/** A memo that another driver wrote, before the manifest changed, tells nothing. */
export function memoOf({ memo }: Session): Memo {
  try {
    return memoSchema.parse(JSON.parse(memo ?? "{}"));
  } catch {
    return memoSchema.parse({});
  }
}

/** Whether losing the session would lose something. */
export function hasHistory(session: Session): boolean {
  return session.used && !memoOf(session).empty;
}
