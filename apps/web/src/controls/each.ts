import { act } from "../live/act.ts";
import { lostAt } from "../live/connection.ts";
import { counted } from "../words/quantities.ts";

// A selection may hold thousands. Hosts bound their own starts; this only spares the control plane.
const AT_ONCE = 16;

/** Does something to each instance, whatever happens to the others, and reports the failures as one. */
export function forEachInstance(
  verb: string,
  addresses: readonly string[],
  work: (address: string) => Promise<unknown>,
): Promise<boolean> {
  const whom = addresses.length === 1 ? addresses[0] : "all of them";
  return act(`Could not ${verb} ${whom}`, async () => {
    const failures: string[] = [];
    const waiting = addresses.values();
    const worker = async (): Promise<void> => {
      for (const address of waiting) {
        // The socket would send the rest on reconnecting, which may be hours later.
        if (lostAt.get() !== null) failures.push("The connection was lost, so nothing was sent.");
        else await work(address).catch((error: Error) => failures.push(error.message));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, worker));
    if (failures.length === 0) return;
    throw new Error(
      addresses.length === 1
        ? failures[0]
        : `${counted(failures.length, "instance")} failed. The first: ${failures[0]}`,
    );
  });
}
