export type Check = "server" | "database" | "config" | "files" | "host" | "manifest" | "command" | "agent" | "telegram";

/** One thing that `torpor doctor` looked at. Whatever is wrong comes with its fix. */
export interface Finding {
  check: Check;
  level: "ok" | "warning" | "error";
  message: string;
  fix: string | null;
}

export const ok = (check: Check, message: string): Finding => ({ check, level: "ok", message, fix: null });

export const warning = (check: Check, message: string, fix: string): Finding => ({
  check,
  level: "warning",
  message,
  fix,
});

export const error = (check: Check, message: string, fix: string): Finding => ({ check, level: "error", message, fix });

/** A check that found nothing says so, because silence could also mean that it didn't run. */
export function orOk(findings: Finding[], check: Check, message: string): Finding[] {
  return findings.length > 0 ? findings : [ok(check, message)];
}
