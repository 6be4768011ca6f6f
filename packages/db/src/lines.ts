/**
 * One parameter for a column of compact JSON texts, which hold no newline. Inside a batch's own JSON a long one would
 * be escaped a second time, and parsed twice by Postgres.
 */
export const asLines = (texts: (string | null)[]): string => texts.join("\n");

/** SQL for that column, to go beside the rest of the batch in `rows from`. */
export const fromLines = (parameter: string): string => `unnest(string_to_array(${parameter}::text, E'\\n', ''))`;
