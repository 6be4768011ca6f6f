import type { PGlite } from "@electric-sql/pglite";

/** The exit status with which PGlite unwinds an ordinary error. */
const ORDINARY_ERROR = 100;

const crashed = new WeakSet<PGlite>();

export const hasCrashed = (engine: PGlite): boolean => crashed.has(engine);
export const markCrashed = (engine: PGlite): void => void crashed.add(engine);

/** PGlite swallows whatever Postgres's main loop throws, a panic or a trap included, and carries on. */
export function noticeCrashes(engine: PGlite): void {
  const { Module } = engine;
  const step = Module._PostgresMainLoopOnce;
  Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number } | null)?.status !== ORDINARY_ERROR) markCrashed(engine);
      throw error;
    }
  };
}
