export type Log = (level: "info" | "warn", text: string) => void;

/** One JSON object a line on stderr, in the shape of the server's log. A logging library would cost agentd megabytes. */
export const logToStderr: Log = (level, text) => {
  process.stderr.write(`${JSON.stringify({ level, time: new Date().toISOString(), name: "agentd", msg: text })}\n`);
};
