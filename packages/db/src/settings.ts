/** Session settings for both kinds of database. */
export const SETTINGS: Record<string, string> = {
  TimeZone: "UTC",
  // A prepared statement keeps its plan. One that was made while a table was empty must not go on scanning it.
  enable_seqscan: "off",
  // Compiling pays only for queries far longer than any of ours.
  jit: "off",
  // A message is on disk before it is acknowledged, whatever the server's default.
  synchronous_commit: "on",
};
