import { seconds } from "@torpor/core/time";
import type { Instance } from "@torpor/core/views";
import { type ReactNode, useRef, useState } from "react";
import { act } from "../live/act.ts";
import { api, lostAt } from "../live/connection.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/fields.tsx";
import { ReplyBox } from "../ui/reply-box.tsx";
import { useShortcuts } from "../ui/shortcuts.ts";

const EXPECT_EVERY_MS = seconds(3);

/** What is typed, and the key that makes sending it twice one message. It outlasts a change of tab or page. */
const drafts = new Map<string, { text: string; json: boolean; id: string }>();

export function Composer({ instance, inTurn }: { instance: Instance; inTurn: boolean }): ReactNode {
  const { address, state, residency, desired, closedAt } = instance;
  const box = useRef<HTMLTextAreaElement>(null);
  const sendButton = useRef<HTMLButtonElement>(null);
  const expectedAt = useRef(0);
  const [{ text, json }, setDraft] = useState(drafts.get(address) ?? { text: "", json: false });
  useShortcuts({ m: () => box.current?.focus() });
  const wakeable = state === "cold" && residency !== "oneshot" && desired === "running" && !closedAt;

  const edit = (change: { text?: string; json?: boolean }): void => {
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const draft = { text, json, ...drafts.get(address), ...change, id };
    drafts.set(address, draft);
    setDraft(draft);
  };

  const type = (typed: string): void => {
    edit({ text: typed });
    if (!wakeable || !typed || lostAt.get() !== null || Date.now() - expectedAt.current < EXPECT_EVERY_MS) return;
    expectedAt.current = Date.now();
    // Only a head start: if it fails, the message wakes the instance, and says why if it can't.
    api.instances.expect.mutate({ address }).catch(() => {});
  };

  const send = (): Promise<boolean> =>
    act("Could not send the message", async () => {
      const draft = drafts.get(address);
      if (!draft) return;
      await api.messages.send.mutate({
        address,
        id: draft.id,
        ...(draft.json ? { payloadJson: draft.text } : { payload: { text: draft.text } }),
        wait: false,
      });
      // More may have been typed meanwhile.
      const now = drafts.get(address)?.text ?? "";
      edit({ text: now.startsWith(draft.text) ? now.slice(draft.text.length) : now });
    });

  return (
    <div className="space-y-2 border-t p-3">
      <ReplyBox
        ref={box}
        aria-label="Message"
        value={text}
        onChange={(event) => type(event.target.value)}
        onSend={() => sendButton.current?.click()}
        placeholder={json ? '{"text": "hello"}' : wakeable ? "Write a message. Typing wakes it." : "Write a message"}
        className={`min-h-16 ${json ? "font-mono" : ""}`}
      />
      <div className="flex items-center gap-2">
        <div className="mr-auto text-muted text-xs">
          <Checkbox checked={json} onChange={(event) => edit({ json: event.target.checked })}>
            JSON payload
          </Checkbox>
        </div>
        <span className="text-muted text-xs max-sm:hidden">Enter sends, Shift+Enter starts a line</span>
        {inTurn && (
          <Button
            onClick={() => act("Could not interrupt the turn", () => api.instances.interrupt.mutate({ address }))}
          >
            Interrupt
          </Button>
        )}
        <Button ref={sendButton} look="primary" disabled={!text.trim()} onClick={send}>
          Send
        </Button>
      </div>
    </div>
  );
}
