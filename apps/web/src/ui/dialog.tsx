import { Dialog as Primitive } from "radix-ui";
import { type FormEvent, type ReactNode, useState } from "react";
import { describeError } from "../live/act.ts";
import { lostAt } from "../live/connection.ts";
import { createStore, useStore } from "../live/store.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

let opened = 0;
// Dialogs live above the pages, so that one outlasts the table row that opened it.
const open = createStore<{ id: number; content: ReactNode; opener: Element | null } | null>(null);

export function showDialog(content: ReactNode): void {
  open.set({ id: ++opened, content, opener: open.get()?.opener ?? document.activeElement });
}

export const closeDialog = (): void => open.set(null);

export function DialogOutlet(): ReactNode {
  const dialog = useStore(open);
  if (!dialog) return null;
  return (
    <Primitive.Root key={dialog.id} open onOpenChange={closeDialog}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-black/45 p-3 pt-[10vh]">
          <Primitive.Content
            aria-describedby={undefined}
            onCloseAutoFocus={() => !open.get() && dialog.opener instanceof HTMLElement && dialog.opener.focus()}
            className="w-full min-w-0 max-w-xl rounded-xl border border-edge bg-surface shadow-2xl outline-none"
          >
            {dialog.content}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface DialogProps {
  title: string;
  /** Without one, the dialog only informs. It closes once `run` succeeds, and shows the error if it doesn't. */
  action?: { label: string; danger?: boolean; disabled?: boolean; run: (form: FormData) => Promise<unknown> };
  children: ReactNode;
}

export function Dialog({ title, action, children }: DialogProps): ReactNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const offline = useStore(lostAt) !== null;
  const submit = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (!action || busy) return;
    const self = open.get();
    setBusy(true);
    try {
      await action.run(new FormData(event.currentTarget));
      // `run` may have opened the next dialog.
      if (open.get() === self) closeDialog();
    } catch (cause) {
      setError(describeError(cause));
    }
    setBusy(false);
  };
  return (
    <form onSubmit={submit}>
      <div className="space-y-3 p-5 leading-5">
        <Primitive.Title className="font-semibold text-base [overflow-wrap:anywhere]">{title}</Primitive.Title>
        {children}
        {error && <Notice tone="danger">{error}</Notice>}
      </div>
      <div className="flex justify-end gap-2 border-t px-5 py-3">
        <Button onClick={closeDialog}>{action ? "Cancel" : "Done"}</Button>
        {action && (
          <Button
            type="submit"
            look={action.danger ? "danger" : "primary"}
            disabled={action.disabled || offline}
            aria-busy={busy}
          >
            {action.label}
          </Button>
        )}
      </div>
    </form>
  );
}
