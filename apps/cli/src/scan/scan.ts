import type { Unmanaged } from "@torpor/core/link/frames";
import { scanUnmanaged } from "@torpor/host/scan/unmanaged";
import type { JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { formatBytes, formatDistance, plural } from "../output/format.ts";
import { note, print, printResult } from "../output/print.ts";
import { printTable } from "../output/table.ts";
import { writeStarter } from "./starter.ts";

interface ScanOptions extends JsonOption {
  write?: string;
  pid?: number;
}

export async function scan(options: ScanOptions): Promise<void> {
  const { write, pid } = options;
  if (pid !== undefined && write === undefined) throw new Failure(EXIT.badInput, "--pid goes with --write.");
  const found = await scanUnmanaged();
  const written = write === undefined ? null : writeStarter(write, choose(found, pid));
  await printResult(options, found, show);
  if (written) note(`Wrote ${written}. With torpor up running, declare it with torpor apply, then try torpor prove.`);
  else if (found.length > 0 && !options.json) note("To start managing one: torpor scan --write FOLDER [--pid PID]");
}

function choose(found: Unmanaged[], pid: number | undefined): Unmanaged {
  const chosen = pid === undefined ? found[0] : found.find((each) => each.pid === pid);
  if (chosen) return chosen;
  const which = pid === undefined ? "No unmanaged coding agent is running" : `Pid ${pid} is no unmanaged coding agent`;
  throw new Failure(EXIT.badInput, `${which}. To write a manifest anyway: torpor init`);
}

async function show(found: Unmanaged[]): Promise<void> {
  const serversOf = ({ devServers }: Unmanaged): string =>
    devServers.map(({ pid, command, pssBytes }) => `${command} (${pid}, ${formatBytes(pssBytes)})`).join(", ");
  await printTable(
    found,
    [
      { title: "pid", value: (each) => each.pid, numeric: true },
      { title: "harness", value: (each) => each.harness },
      { title: "folder", value: (each) => each.folder },
      { title: "age", value: (each) => formatDistance(new Date(each.startedAt).toISOString()), numeric: true },
      { title: "procs", value: (each) => each.processes, numeric: true },
      { title: "threads", value: (each) => each.threads, numeric: true },
      {
        title: process.platform === "linux" ? "pss" : "rss",
        value: (each) => formatBytes(each.pssBytes),
        numeric: true,
      },
      { title: "swap", value: (each) => formatBytes(each.swapBytes), numeric: true },
      { title: "dev servers", value: serversOf },
    ],
    "No coding agent is running here that Torpor doesn't manage.",
  );
  if (found.length === 0) return;

  const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);
  const servers = found.flatMap((each) => each.devServers);
  const total = sum([...found.map((each) => each.pssBytes + each.swapBytes), ...servers.map((each) => each.pssBytes)]);
  const holders =
    plural(found.length, "agent") + (servers.length > 0 ? ` and ${plural(servers.length, "dev server")}` : "");
  print(`\nTotal: ${formatBytes(total)} in ${holders}.`);
  print("That is an upper bound on what suspension could free, since a scan can't know which are idle.");
  if (found.some((each) => each.pssBytes === 0)) note("Another user's memory can't be read, and counts as 0.");
}
