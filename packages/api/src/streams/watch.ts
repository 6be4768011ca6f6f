import { seconds } from "@torpor/core/time";
import { Alarm } from "../bus/alarm.ts";
import { findInstance } from "../instances/find.ts";
import type { Plane } from "../plane.ts";
import { fromHost, type StreamItem } from "./from-host.ts";

/** The last `lines` of an instance's log, and all that follows. With no host yet, it waits for one. */
export async function* watchLogs(
  plane: Plane,
  input: { address: string; lines: number },
  signal?: AbortSignal,
): AsyncGenerator<StreamItem> {
  const alarm = new Alarm();
  while (!signal?.aborted) {
    const { host, address } = await findInstance(plane, input.address);
    if (host !== null) return yield* fromHost(plane, host, { type: "logs", address, lines: input.lines }, signal);
    await alarm.sleep(seconds(1), signal);
  }
}
