// Holds one attachment's pseudo-terminal. node-pty doesn't open it close-on-exec, so inside agentd it would leak
// into every agent that started meanwhile. What the terminal shows goes to stdout, and keys come as messages.
import { spawn } from "@lydell/node-pty";

/** A stream shares its link with the host's heartbeat, so a program that floods its terminal is made to wait. */
const BURST_CHARS = 64 * 1024;
const BURST_MS = 50;

process.once("message", ({ program, args, options }) => {
  const pty = spawn(program, args, options);
  let burst = 0;
  pty.onData((text) => {
    process.stdout.write(text);
    burst += text.length;
    if (burst < BURST_CHARS) return;
    burst = 0;
    pty.pause();
    setTimeout(() => pty.resume(), BURST_MS);
  });
  pty.onExit(() => process.stdout.write("", () => process.exit()));
  process.on("message", ({ text, columns, rows }) =>
    text === undefined ? pty.resize(columns, rows) : pty.write(text),
  );
});

// Exiting closes the terminal, and the kernel then hangs up on whatever is in it.
process.on("disconnect", () => process.exit());
