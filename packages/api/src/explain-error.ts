import { AddressError } from "@torpor/core/address/address";
import { ManifestError } from "@torpor/core/manifest/error";
import { TRPCError } from "@trpc/server";
import { DrizzleQueryError } from "drizzle-orm";
import { ZodError } from "zod";
import { ApiError, badRequest, unavailable } from "./errors.ts";

/** Puts any error in words for the caller. A failed query's own message is never used: it quotes the parameters. */
export function explainError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof AddressError || error instanceof ManifestError) return badRequest(error.message);
  if (error instanceof ZodError) return badRequest(error.issues.slice(0, 5).map(describeIssue).join("; "));
  if (error instanceof DrizzleQueryError) return explainDatabaseError(error.cause);
  if (error instanceof TRPCError) {
    const wraps = error.cause instanceof ZodError || (error.code === "INTERNAL_SERVER_ERROR" && error.cause);
    return wraps ? explainError(error.cause) : new ApiError(error.code, error.message);
  }
  // Outside the query builder, the driver's own errors are known by their fields.
  if (error instanceof Error && ["severity", "query", "address"].some((field) => field in error))
    return explainDatabaseError(error);
  return new ApiError("INTERNAL_SERVER_ERROR", error instanceof Error ? error.message : String(error));
}

type Issue = ZodError["issues"][number];

function describeIssue(issue: Issue): string {
  const words = boundIn(issue) ?? issue.message;
  return issue.path.length === 0 ? words : `${issue.path.join(".")}: ${words}`;
}

const UNITS: Record<string, string> = { string: " characters", array: " items" };

/** zod's own words for a bound are a programmer's, and these reach people at the command line. */
function boundIn(issue: Issue): string | null {
  if ((issue.code !== "too_big" && issue.code !== "too_small") || !issue.message.startsWith("Too ")) return null;
  const unit = UNITS[issue.origin] ?? "";
  if (issue.code === "too_big") return `must be ${issue.inclusive ? "at most" : "under"} ${issue.maximum}${unit}`;
  if (unit && issue.minimum === 1) return "must not be empty";
  return `must be ${issue.inclusive ? "at least" : "over"} ${issue.minimum}${unit}`;
}

function explainDatabaseError(error: (Error & { code?: string }) | undefined): ApiError {
  const { code = "", message = "no reason given" } = error ?? {};
  // The classes are Postgres's: 22 is bad data, 53 a lack of resources, 57 a shutdown, 58 an I/O error.
  if (code.startsWith("22")) return badRequest(`The database can't hold this value: ${message}.`);
  if (code === "53100") return unavailable("The database's disk is full, so nothing was saved. Free some space.");
  if (/^(08|5[378]|E[A-Z]+$|CONNECT)/.test(code)) {
    return unavailable(`The database is unavailable (${message || code}). Try again shortly.`);
  }
  return new ApiError("INTERNAL_SERVER_ERROR", `The database refused a query: ${message}`);
}
