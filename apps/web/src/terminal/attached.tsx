import "@xterm/xterm/css/xterm.css";
import type { StreamInput } from "@torpor/core/link/frames";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { api, lostAt } from "../live/connection.ts";

const FONT = '"JetBrains Mono Variable", ui-monospace, monospace';
const FONT_PX = 13;

interface AttachedProps {
  address: string;
  shell: boolean;
  onEnd: (why: string) => void;
}

export default function Attached({ address, shell, onEnd }: AttachedProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    const leaving = new AbortController();
    // The terminal measures its cells once, so the font must be there first.
    void document.fonts.load(`${FONT_PX}px ${FONT}`).finally(() => {
      if (box.current && !leaving.signal.aborted)
        attach(box.current, { address, shell, onEnd: (why) => end(why) }, leaving.signal);
    });
    return () => leaving.abort();
  }, [address, shell]);
  return (
    <div className="min-h-0 flex-1 bg-[#0c0d10] p-3">
      <div ref={box} className="size-full overflow-hidden" />
    </div>
  );
}

function attach(box: HTMLElement, { address, shell, onEnd }: AttachedProps, leaving: AbortSignal): void {
  const terminal = new Terminal({
    fontFamily: FONT,
    fontSize: FONT_PX,
    minimumContrastRatio: 4.5,
    theme: { background: "#0c0d10", foreground: "#ebebef" },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(box);
  fit.fit();
  terminal.focus();
  // Tab and Escape belong to the program, so the keyboard needs another way out.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "Escape" || !event.shiftKey) return true;
    box.closest<HTMLElement>("[role=tabpanel]")?.focus();
    return false;
  });

  // Each input waits for the one before it, so keys keep their order, and none is lost while the instance wakes.
  let opened: (id: string) => void;
  let sending = new Promise<string>((resolve) => {
    opened = resolve;
  });
  let unsent = "";
  const send = (next: () => StreamInput): void => {
    sending = sending.then(async (id) => {
      if (!leaving.aborted)
        await api.streams.input.mutate({ id, input: next() }).catch((error: Error) => onEnd(error.message));
      return id;
    });
  };
  const takeKeys = (): StreamInput => {
    const text = unsent;
    unsent = "";
    return { type: "keys", text };
  };
  terminal.onData((text) => {
    if (unsent === "") send(takeKeys);
    unsent += text;
  });
  terminal.onResize(({ cols, rows }) => send(() => ({ type: "resize", columns: cols, rows })));

  const stream = api.streams.terminal.subscribe(
    { address, shell, columns: terminal.cols, rows: terminal.rows },
    {
      onData: (frame) => (frame.type === "open" ? opened(frame.id) : terminal.write(frame.text)),
      onError: (error) => onEnd(error.message),
      onStopped: () => onEnd("The terminal has closed."),
    },
  );
  // Attaching again on reconnection would wake the instance for a tab that may have been left open overnight.
  const stopWatching = lostAt.subscribe(
    () => lostAt.get() !== null && onEnd("Detached, because the connection was lost."),
  );
  const resizing = new ResizeObserver(() => fit.fit());
  resizing.observe(box);
  leaving.addEventListener("abort", () => {
    stopWatching();
    resizing.disconnect();
    stream.unsubscribe();
    terminal.dispose();
  });
}
