import { type Down, type Hello, LINK_VERSION } from "@torpor/core/link/frames";
import { hosts } from "@torpor/db/schema/hosts";
import { and, eq } from "drizzle-orm";
import type { HostCaller } from "../auth/caller.ts";
import { type Act, transact } from "../events/transact.ts";
import { placeWaiting } from "../instances/place.ts";
import type { Plane } from "../plane.ts";
import { Connection, replaced } from "./connection.ts";
import { greet } from "./greet.ts";
import { heldLinks } from "./held.ts";
import { helloSchema, versionSchema } from "./schemas.ts";
import { linkLost } from "./topics.ts";

/** The rest of another version's hello may have any shape. It is never read, since the version is refused first. */
export function parseHello(input: unknown): Hello {
  const greeting = versionSchema.parse(input);
  return greeting.linkVersion === LINK_VERSION ? helloSchema.parse(input) : (greeting as unknown as Hello);
}

/** All that goes down a host's link, from its snapshot until either side ends it. */
export async function* connectHost(
  plane: Plane,
  caller: HostCaller,
  hello: Hello,
  { signal, bytesRead = () => 0 }: { signal?: AbortSignal; bytesRead?: () => number },
): AsyncGenerator<Down> {
  const greeting = await greet(plane, caller, hello);
  const connection = new Connection(plane, caller.host, greeting.connection, bytesRead);
  const { connections, partings } = heldLinks(plane.bus);
  connections.get(caller.host)?.end(replaced(caller.host));
  connections.set(caller.host, connection);
  const parting = connection.ended
    .then((error) => part(plane, caller, connection, error))
    .catch((error) => plane.log.warn({ err: error, host: caller.host }, "could not record a disconnection"))
    .finally(() => partings.delete(connection));
  partings.set(connection, parting);

  const hangUp = (): void => connection.end(null);
  signal?.addEventListener("abort", hangUp);
  try {
    if (signal?.aborted) return;
    placeWaiting(plane).catch((error) => plane.log.warn({ err: error }, "could not place waiting instances"));
    yield* connection.frames(greeting, hello);
  } finally {
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}

/** Its instances become stale, and keep their last known state. */
async function part(plane: Plane, caller: HostCaller, connection: Connection, error: Error | null): Promise<void> {
  const { host, id } = connection;
  const { connections } = heldLinks(plane.bus);
  if (connections.get(host) === connection) connections.delete(host);
  await transact(plane, caller, async (act) => {
    const current = and(eq(hosts.name, host), eq(hosts.connection, id));
    const parted = await act.tx.update(hosts).set({ connection: null }).where(current).returning({ name: hosts.name });
    if (parted.length === 0) return;
    act.record({
      type: "host.disconnected",
      host,
      summary: `The host ${host} disconnected${error ? `: ${error.message}` : ""}`,
    });
    showAbsent(act, host);
  });
}

export function showAbsent(act: Act, host: string): void {
  act.hosts.add(host);
  act.lists.add("hosts").add("messages");
  act.afterwards.push((bus) => bus.publish(linkLost(host), null));
}
