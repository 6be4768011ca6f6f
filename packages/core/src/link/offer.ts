import type { Order } from "../lifecycle/orders.ts";
import type { Assignment, Orders } from "./frames.ts";

/** The control plane's end of one connection: how far each instance's orders have been sent on it. */
export class Offers {
  readonly #sent = new Map<string, { epoch: number; seq: number }>();

  /** Orders above this number have yet to be sent. */
  sent({ address, epoch }: Pick<Assignment, "address" | "epoch">): number {
    const sent = this.#sent.get(address);
    return sent?.epoch === epoch ? sent.seq : 0;
  }

  /**
   * The frame for an order that has just been committed, if it is the very next one. Otherwise an earlier one
   * may be missing, and the tables must be read.
   */
  direct(assignment: Assignment, order: Order): Orders | null {
    const sent = this.#sent.get(assignment.address);
    if (sent?.epoch !== assignment.epoch || order.seq !== sent.seq + 1) return null;
    return this.read(assignment, [order]);
  }

  /**
   * The frame for what the tables hold: all unsettled orders above some number that is at most `sent`, oldest
   * first. `null` if the host has nothing to learn from it. A snapshot's instances go through here too.
   */
  read(assignment: Assignment, unsettled: Order[]): Orders | null {
    const { address, epoch } = assignment;
    const known = this.#sent.get(address);
    if (known && known.epoch > epoch) return null;
    const after = this.sent(assignment);
    const orders = unsettled.filter(({ seq }) => seq > after);
    if (known?.epoch === epoch && orders.length === 0) return null;
    this.#sent.set(address, { epoch, seq: orders.at(-1)?.seq ?? after });
    return { assignment, after, orders };
  }

  /** Notes what the host's `Hello` or a status says that it has applied, so that the next order can go directly. */
  applied(address: string, epoch: number, seq: number): void {
    const sent = this.#sent.get(address);
    if (sent?.epoch === epoch && sent.seq < seq) sent.seq = seq;
  }

  forget(address: string): void {
    this.#sent.delete(address);
  }
}
