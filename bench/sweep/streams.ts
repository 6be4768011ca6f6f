import type { Stopwatch } from "./stopwatch.ts";

interface Listener<Item> {
  onStarted(): void;
  onData(item: Item): void;
  onError(error: unknown): void;
}

/** Each subscription, from its start until the first thing that it has to say. */
export async function subscribe(watch: Stopwatch): Promise<void> {
  const { api } = watch.rig;
  const address = "asker";

  /** `meanwhile` runs once it has started, and `afterwards` on that item, while it is still open. */
  async function first<Item>(
    name: string,
    open: (listener: Listener<Item>) => { unsubscribe(): void },
    {
      meanwhile,
      afterwards,
    }: { meanwhile?: () => Promise<unknown>; afterwards?: (item: Item) => Promise<unknown> } = {},
  ): Promise<void> {
    let subscription: { unsubscribe(): void } | undefined;
    let caused: Promise<unknown> | undefined;
    const item = await watch.time(name, () => {
      return new Promise<Item>((onData, onError) => {
        subscription = open({ onData, onError, onStarted: () => (caused = meanwhile?.()) });
      });
    });
    await Promise.all([caused, afterwards?.(item)]);
    subscription?.unsubscribe();
  }

  await first("events.follow", (on) => api.events.follow.subscribe({ since: 0 }, on));
  await first("fleet.changes", (on) => api.fleet.changes.subscribe(undefined, on));
  await first("streams.hold", (on) => api.streams.hold.subscribe({ address }, on));
  await first("streams.logs", (on) => api.streams.logs.subscribe({ address }, on));
  await first("streams.progress", (on) => api.streams.progress.subscribe({ address }, on), {
    meanwhile: () => watch.rig.send(address, { emit: [{ kind: "progress", text: "Working" }] }),
  });
  const shell = { address, shell: true, columns: 80, rows: 24 };
  await first<{ type: string; id?: string }>("streams.terminal", (on) => api.streams.terminal.subscribe(shell, on), {
    afterwards: ({ id = "" }) => watch.api.streams.input.mutate({ id, input: { type: "keys", text: "exit\n" } }),
  });
}
