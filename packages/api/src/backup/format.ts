import { knownTables, type TableShape } from "@torpor/db/tables";
import { z } from "zod";

/** New tables and columns need no new number, since a backup names its own. */
export const FORMAT: number = 1;

/**
 * A backup is JSON lines. Objects are rows, exactly as Postgres wrote them, so that no value passes through
 * JavaScript. Arrays are these markers.
 */
export const marker = z.union([
  /** A later format may say more here. */
  z.tuple([z.literal("torpor-backup"), z.int().min(1)], z.unknown()),
  z.tuple([z.literal("table"), z.string(), z.array(z.string()).min(1)]),
  /** With the number of rows, so that a file that was cut short is refused. */
  z.tuple([z.literal("end"), z.int()]),
]);

export type Marker = z.infer<typeof marker>;

export const lineOf = (mark: Marker): string => `${JSON.stringify(mark)}\n`;

/** A browser signs in anew, what was waiting to go out has been sent since, and the log is described again. */
const LEFT_OUT = ["sign_ins", "deliveries", "event_stretches"];

export function backedUpTables(): TableShape[] {
  return knownTables().filter(({ name }) => !LEFT_OUT.includes(name));
}
