import { z } from "zod";
import { NAME, NAME_RULE } from "../address/address.ts";
import { days } from "../time.ts";

/** Neither an argument, nor a variable, nor a Postgres text can carry these. */
const isStorable = (value: string): boolean => !/[\0\p{Surrogate}]/u.test(value);

export const text = z.string().refine(isStorable, "can't hold a NUL character or a lone surrogate");
export const word = text.regex(/\S/, "can't be empty");
export const name = z.string().regex(NAME, `must be ${NAME_RULE}`);
export const texts = z.array(text);
export const labels = z.record(word, text);
export const duration = z.number().positive();
export const count = z.int().min(1);
export const countOrNone = z.int().min(0);

/** Longer than anyone waits, yet short enough that adding it to today still makes a date. */
const LONGEST_MS = days(365_000);

/** Whole milliseconds, where a positive duration never rounds to none. */
export function wholeMs(ms: number): number {
  return ms === 0 ? 0 : Math.min(LONGEST_MS, Math.max(1, Math.round(ms)));
}
