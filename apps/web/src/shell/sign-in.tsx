import { type FormEvent, type ReactNode, useState } from "react";
import { signIn } from "../live/session.ts";
import { useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { filled, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { Logo } from "./logo.tsx";

function Doorstep({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto mt-[16vh] max-w-sm space-y-4 p-4 leading-5">
      <title>{`${title} · Torpor`}</title>
      <Logo />
      <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
      {children}
    </main>
  );
}

export function SignIn(): ReactNode {
  const expired = useParameter("link") === "expired";
  const [error, setError] = useState<string | null>(null);
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    signIn(filled(new FormData(event.currentTarget), "token") ?? "").catch((cause: Error) => setError(cause.message));
  };
  return (
    <Doorstep title="Sign in">
      {expired && <Notice tone="warning">That link has expired or was already used.</Notice>}
      <p className="text-muted">Run this where Torpor runs. It opens the dashboard with a one-time link.</p>
      <Snippet text="torpor open" />
      <form onSubmit={submit} className="grid grid-cols-[1fr_auto] items-end gap-2 border-t pt-4">
        <TextField label="Or paste a token" name="token" type="password" required />
        <Button type="submit">Sign in</Button>
      </form>
      {error && <Notice tone="danger">{error}</Notice>}
    </Doorstep>
  );
}

export function Unreachable({ error }: { error: Error }): ReactNode {
  return (
    <Doorstep title="The control plane is not answering">
      <Notice tone="danger">{error.message}</Notice>
      <p className="text-muted">This page keeps trying. If Torpor has stopped, start it again:</p>
      <Snippet text="torpor up" />
    </Doorstep>
  );
}
