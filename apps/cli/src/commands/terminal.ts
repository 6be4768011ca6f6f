import { Argument, type Command } from "commander";
import { command, type JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { printJson } from "../output/print.ts";

export function addTerminalCommands(program: Command): void {
  command(program, "attach <address>", "wake an instance and join its terminal, or chat with it if it has none", [
    "attach coder/task-12",
    "attach coder/task-12 --shell",
  ])
    .option("--shell", "open a shell in the instance's workspace instead")
    .action(async (address: string, options: JsonOption & { shell?: boolean }) => {
      await (await import("../attach/attach.ts")).attach(address, options);
    });

  command(program, "report", "from inside a terminal run: say that the program is busy, or idle with all flushed", [
    "report busy",
    "report idle --session 7f3a --output 'Tests pass.'",
    "report busy --job build",
  ])
    .addArgument(new Argument("<state>").choices(["busy", "idle"]))
    .option("--job <name>", "report on work that outlives a turn, rather than on the turn")
    .option("--session <id>", "the conversation, which the next run gets as TORPOR_SESSION")
    .option("--output <text>", "with idle: the answer to the message that began the turn")
    .action(report);
}

interface ReportOptions extends JsonOption {
  job?: string;
  session?: string;
  output?: string;
}

const MAX_NAME_LENGTH = 1000;

async function report(state: "busy" | "idle", { json, job, session, output }: ReportOptions): Promise<void> {
  for (const [flag, value] of [
    ["--job", job],
    ["--session", session],
  ]) {
    if (value === "" || (value?.length ?? 0) > MAX_NAME_LENGTH) {
      throw new Failure(EXIT.badInput, `${flag} takes from 1 to ${MAX_NAME_LENGTH} characters.`);
    }
  }
  if (output !== undefined && (state === "busy" || job !== undefined)) {
    throw new Failure(EXIT.badInput, "--output ends a turn, so it goes with idle and without --job.");
  }
  const { appendReport } = await import("@torpor/host/terminal/report");
  const runDir = process.env.TORPOR_RUN_DIR;
  if (!runDir || !appendReport(runDir, { state, job, session, output })) {
    throw new Failure(EXIT.badInput, 'This only works inside a run of an agent with driver = "terminal".');
  }
  if (json) printJson({ state, job: job ?? null, session: session ?? null });
}
