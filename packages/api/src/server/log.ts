import { DrizzleQueryError } from "drizzle-orm";
import { type DestinationStream, type Logger, pino } from "pino";

/** One JSON object a line, on stderr. Requests are never logged with their headers, queries or bodies. */
export function createLog(level = "info", destination: DestinationStream = process.stderr): Logger {
  return pino(
    {
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      serializers: { err: describe, error: describe },
    },
    destination,
  );
}

/** An error's other fields, and all of a failed query's, can hold payloads and credentials. */
function describe(error: unknown): unknown {
  if (error instanceof DrizzleQueryError)
    return { ...(describe(error.cause) as object), query: error.query.slice(0, 500) };
  if (!(error instanceof Error)) return error;
  const { name, message, stack, code } = error as NodeJS.ErrnoException;
  return { type: name, message, code, stack };
}
