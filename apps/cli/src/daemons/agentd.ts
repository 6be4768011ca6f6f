import { FORCE_SIGNAL } from "@torpor/agentd/request-stop";
import { startAgentd } from "@torpor/agentd/start";
import { version } from "../../../../package.json";
import { allowsInsecure, checkEndpoint } from "../connect.ts";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";
import { note } from "../output/print.ts";
import { describeLeftRunning } from "./left-running.ts";
import { stopSignal } from "./stop-signals.ts";

export interface AgentdOptions {
  server: string;
  memoryBudget?: number;
  allowInsecure?: boolean;
  /** Started by `up`, with a channel to it. */
  supervised?: boolean;
}

/** sysexits' EX_TEMPFAIL. `up` starts another after any status but 0, which it takes for the host's removal. */
const SIGNALLED = 75;

export async function agentd({ server, memoryBudget, allowInsecure, supervised }: AgentdOptions): Promise<void> {
  const token = process.env.TORPOR_HOST_TOKEN;
  if (!token) throw new Failure(EXIT.badInput, "TORPOR_HOST_TOKEN is not set. Get one with: torpor host add NAME");
  const endpoint = checkEndpoint({ url: server, token, allowInsecure: allowInsecure || allowsInsecure() });
  // If `up` is killed, so are we: the next `up` needs the home's lock, and its agentd adopts our runs.
  if (supervised) process.on("disconnect", () => process.exit(EXIT.failed)).channel?.unref();

  let signalled = false;
  const graceful = stopSignal();
  const forced = new Promise((resolve) => process.on(FORCE_SIGNAL, resolve));
  const daemon = await startAgentd({
    ...endpoint,
    home: torporHome(),
    serverUrl: server,
    version,
    memoryBudgetBytes: memoryBudget,
    // The terminal of `up` is for a person, who needs to hear only of trouble.
    log: supervised ? (level, text) => level === "warn" && note(`agentd: ${text}`) : undefined,
  });
  if (supervised) process.send?.("started");

  const stop = (force: boolean) => (): void => {
    signalled = true;
    // `stopped` reports what goes wrong.
    daemon.stop(force).catch(() => {});
  };
  graceful.then(stop(false));
  forced.then(stop(true));

  const left = await daemon.stopped;
  if (left.length > 0) note(describeLeftRunning(left));
  process.exit(supervised && signalled ? SIGNALLED : 0);
}
