import { HEARTBEAT_MS, type HostMemory } from "@torpor/core/link/frames";
import { silenceDetector } from "@torpor/core/link/silence";
import { hosts } from "@torpor/db/schema/hosts";
import { and, eq } from "drizzle-orm";
import { changed } from "../bus/topics.ts";
import { refused } from "../errors.ts";
import type { Plane } from "../plane.ts";
import type { Connection } from "./connection.ts";
import { notLinked } from "./held.ts";

/** Whether a link's host is still there. Bytes count as well as calls, since one large frame can take minutes. */
export class Presence {
  readonly #plane: Plane;
  readonly #link: Connection;
  readonly #bytesRead: () => number;
  readonly #isDead = silenceDetector();
  #calls = 0;
  #heardAtBeat = 0;
  #sampledAt = -Infinity;
  #sampledSinceBeat = false;

  constructor(plane: Plane, link: Connection, bytesRead: () => number) {
    this.#plane = plane;
    this.#link = link;
    this.#bytesRead = bytesRead;
  }

  called(): void {
    this.#calls += 1;
  }

  /** A host that samples often still costs few commits. */
  async sampled(memory: HostMemory): Promise<void> {
    if (performance.now() - this.#sampledAt <= Math.min(HEARTBEAT_MS, this.#plane.heartbeatMs) / 2) return;
    this.#sampledAt = performance.now();
    this.#sampledSinceBeat = true;
    await this.#markSeen(memory);
  }

  /** Ends a silent link, and vouches to the other servers for one whose samples are held up. */
  async beat(): Promise<void> {
    const heard = this.#calls + this.#bytesRead();
    const unrecorded = heard !== this.#heardAtBeat && !this.#sampledSinceBeat;
    this.#heardAtBeat = heard;
    this.#sampledSinceBeat = false;
    if (this.#isDead(heard)) this.#link.end(refused(`${this.#link.host} has said nothing for three heartbeats.`));
    else if (unrecorded) await this.#markSeen();
  }

  async #markSeen(memory?: HostMemory): Promise<void> {
    const { db, bus } = this.#plane;
    const { host, id } = this.#link;
    const seen = await db
      .update(hosts)
      .set({ memory, lastSeenAt: new Date(this.#plane.now()) })
      .where(and(eq(hosts.name, host), eq(hosts.connection, id)))
      .returning({ name: hosts.name });
    if (seen.length === 0) this.#link.end(notLinked(host));
    else bus.publish(changed, { lists: ["hosts"] });
  }
}
