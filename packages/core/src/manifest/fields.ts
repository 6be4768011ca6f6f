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
/** 0 is no limit for the counts beside it, so a deadline of 0 would end the work of someone who meant that. */
export const duration = z
  .number()
  .min(0)
  .refine((value) => value !== 0, 'is 0, which could mean "at once" or "never". Give a time, or leave it out');
export const count = z.int().min(1);
export const countOrNone = z.int().min(0);

/** Longer than anyone waits, yet short enough that adding it to today still makes a date. */
const LONGEST_MS = days(365_000);

/** Whole milliseconds, where a positive duration never rounds to none. */
export function wholeMs(ms: number): number {
  return ms === 0 ? 0 : Math.min(LONGEST_MS, Math.max(1, Math.round(ms)));
}
