import { type FSWatcher, watch } from "node:fs";

const POLL_MS = 25;

/** Calls back when a file may have changed. */
export class Watch {
  #watcher: FSWatcher | null = null;
  #timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly path: string,
    private readonly onChange: () => void,
  ) {
    this.#arm();
  }

  /** Looks away for a while, so that a flood of writes costs one call and not one each. */
  rest(ms: number): void {
    this.close();
    this.#timer = setTimeout(() => {
      this.#arm();
      this.onChange();
    }, ms);
  }

  close(): void {
    this.#watcher?.close();
    clearTimeout(this.#timer ?? undefined);
    this.#watcher = this.#timer = null;
  }

  #arm(): void {
    try {
      this.#watcher = watch(this.path, () => this.onChange()).on("error", () => this.rest(POLL_MS));
    } catch {
      // The user's inotify watches have run out, as they do beside editors and dev servers.
      this.rest(POLL_MS);
    }
  }
}
