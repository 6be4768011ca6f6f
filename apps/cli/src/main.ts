import { reportFailure } from "./failure.ts";
import { buildProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, closes the pipe. That is no failure of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") reportFailure(error);
  process.exit();
});
// A daemon must outlive the terminal or pipe that it logs to.
process.stderr.on("error", () => {});

buildProgram().parseAsync().catch(reportFailure);
