import { MiB } from "@torpor/core/limits";
import { Alarm } from "../bus/alarm.ts";
import { failed } from "../errors.ts";

/** Hosts can't be slowed down for one reader, so a reader that falls this far behind is let go. */
const MOST_BEHIND = 16 * MiB;

export interface Inlet<Item> {
  push(item: Item): void;
  /** Ends the stream once what was pushed has been read, with the error if there is one. */
  end(error: Error | null): void;
}

/** Turns what `open` pushes into a subscription. `open` returns the way to stop it. */
export async function* pipe<Item extends { text: string }>(
  open: (inlet: Inlet<Item>) => () => void,
  signal: AbortSignal | undefined,
): AsyncGenerator<Item> {
  if (signal?.aborted) return;
  const alarm = new Alarm();
  const state = { items: [] as Item[], behind: 0, ended: false, error: null as Error | null };
  const end = (error: Error | null): void => {
    if (!state.ended) Object.assign(state, { ended: true, error });
    alarm.ring();
  };
  const close = open({
    end,
    push(item) {
      if (state.ended) return;
      if (state.behind > MOST_BEHIND) return end(failed("The output came faster than it was read. Open it again."));
      state.items.push(item);
      state.behind += item.text.length;
      alarm.ring();
    },
  });
  try {
    while (!signal?.aborted && !(state.ended && state.items.length === 0)) {
      if (state.items.length === 0) await alarm.sleep(Infinity, signal);
      state.behind = 0;
      yield* state.items.splice(0);
    }
    if (state.error) throw state.error;
  } finally {
    close();
  }
}
