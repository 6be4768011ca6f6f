import type { Client } from "@torpor/client/router";
import { KiB } from "@torpor/core/limits";
import type { StreamInput } from "@torpor/core/link/frames";
import { EXIT } from "../failure.ts";
import { note, write } from "../output/print.ts";

/** Ctrl-], as a plain key and as the two extended encodings that a program may have switched on. */
const DETACH_KEYS = ["\x1d", "\x1b[93;5u", "\x1b[27;5;93~"];
const END_OF_INPUT = "\x04";
/** Undoes what the far side would have undone had it exited: the cursor, mouse, paste, focus and key modes. */
const RESET_MODES =
  "\x1b[m\x1b[?25h\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[>4m";
const LEAVE_FULL_SCREEN = "\x1b[r\x1b[?1049l";
const MOST_KEYS_AT_ONCE = 256 * KiB;
/** After piped input ends, its echo gets this long to come back. */
const LINGER_MS = 500;
const STALLED_MS = 2000;

interface Target {
  address: string;
  /** The address as it is shown. */
  name: string;
  shell: boolean;
}

/** Joins this terminal to the instance's, or to a shell beside it, until either side ends. */
export async function joinTerminal(api: Client, { address, name, shell }: Target): Promise<void> {
  const { stdin, stdout } = process;
  const size = (): { columns: number; rows: number } => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  note(`Attaching to ${name}. Ctrl-] detaches.`);

  let shown = false;
  let stop = (): void => {};
  const ended = new Promise<string>((resolve, reject) => {
    let id = "";
    let keys = "";
    let sending: Promise<unknown> = Promise.resolve();
    // One request at a time keeps keys in order. Whatever is typed meanwhile goes with the next.
    const send = (input: () => StreamInput | null): void => {
      sending = sending
        .then(() => {
          const next = input();
          return next && api.streams.input.mutate({ id, input: next });
        })
        .catch(reject);
    };
    const takeKeys = (): StreamInput | null => {
      const text = keys;
      keys = "";
      stdin.resume();
      return text === "" ? null : { type: "keys", text };
    };
    const detached = `Detached from ${name}.`;
    const detach = (afterMs: number): void => void sending.then(() => setTimeout(resolve, afterMs, detached));

    function listen(): void {
      if (stdin.isTTY) stdin.setRawMode(true);
      stdout.on("resize", () => send(() => ({ type: "resize", ...size() })));
      stdin.setEncoding("utf8").on("data", (text: string) => {
        const at = Math.min(...DETACH_KEYS.map((key) => text.indexOf(key)).filter((index) => index !== -1));
        keys += text.slice(0, at);
        if (keys.length > MOST_KEYS_AT_ONCE) stdin.pause();
        send(takeKeys);
        if (!Number.isFinite(at)) return;
        detach(0);
        // In raw mode this key is the only way out, so it can't depend on a link that has stalled.
        if (stdin.isTTY) setTimeout(abandon, STALLED_MS).unref();
      });
      stdin.on("end", () => (shell ? send(() => ({ type: "keys", text: END_OF_INPUT })) : detach(LINGER_MS)));
    }

    const subscription = api.streams.terminal.subscribe(
      { address, shell, ...size() },
      {
        onData(item) {
          if (item.type === "open") id = item.id;
          // Until the far side has drawn something, Ctrl-C still ends the wait.
          else if (!shown) listen();
          shown ||= item.type === "data";
          write(item.text);
        },
        onError: reject,
        onComplete: () => resolve(shell ? "The shell has exited." : `The terminal of ${name} has closed.`),
      },
    );
    stop = () => subscription.unsubscribe();
  });

  function abandon(): void {
    restore();
    note(`Detached from ${name}. The server didn't confirm it, and your last keys may not have arrived.`);
    process.exit(EXIT.failed);
  }

  function restore(): void {
    stop();
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
    if (shown && stdout.isTTY) write(`${RESET_MODES}${shell ? "" : LEAVE_FULL_SCREEN}\r\n`);
    shown = false;
  }

  note(await ended.finally(restore));
}
