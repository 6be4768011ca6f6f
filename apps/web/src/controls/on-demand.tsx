import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { closeDialog, Dialog } from "../ui/dialog.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { shellWord } from "../words/shell.ts";

export function OnDemandDialog({ agent }: { agent: string }): ReactNode {
  const path = useQuery(trpc.agents.get.queryOptions({ name: agent })).data?.path ?? "agent.toml";
  return (
    <Dialog title={`${agent} is always resident`}>
      <p className="text-muted">
        Torpor starts an <code>always</code> agent again whenever it ends, so it can't be suspended. Restart or pause it
        from its page, or make it on-demand: it then goes cold when idle, and a message wakes it into the same
        conversation.
      </p>
      <ol className="list-decimal space-y-3 pl-5 marker:text-muted">
        <li>
          <Link href={`/proofs?${new URLSearchParams({ agent })}`} onClick={closeDialog} className="link">
            Prove it
          </Link>{" "}
          on a scratch instance, to see that it comes back whole.
        </li>
        <li className="space-y-2">
          <p>
            <Link href={`/rollouts?${new URLSearchParams({ new: "1", agent })}`} onClick={closeDialog} className="link">
              Roll it out
            </Link>{" "}
            in stages, or change its manifest and apply that:
          </p>
          <Snippet text={'[lifecycle]\nresidency = "on-demand"'} />
          <Snippet text={`torpor apply ${shellWord(path)}`} />
        </li>
      </ol>
    </Dialog>
  );
}
