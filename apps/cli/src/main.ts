import "./daemons/tune-first.ts";
import { reportFailure } from "./failure.ts";
import { buildProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, closes the pipe. That is no failure of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") reportFailure(error);
  process.exit();
});
// A note that can't be shown is no reason to stop.
process.stderr.on("error", () => {});

buildProgram().parseAsync().catch(reportFailure);
