const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const formatExact = (at: string | number): string => exact.format(new Date(at));

/** The control plane can't know the reader's time zone, so its sentences give times as ISO 8601 in UTC. */
export const localTimes = (sentence: string): string =>
  sentence.replace(/(?<=\s)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\b/g, (iso) =>
    Number.isNaN(Date.parse(iso)) ? iso : formatExact(iso),
  );
