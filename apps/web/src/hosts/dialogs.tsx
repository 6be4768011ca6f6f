import { isLoopback } from "@torpor/core/access/loopback";
import type { Host } from "@torpor/core/views";
import type { ReactNode } from "react";
import { api } from "../live/connection.ts";
import { Dialog, showDialog } from "../ui/dialog.tsx";
import { filled, TextField } from "../ui/fields.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { parseLabels } from "../words/labels.ts";
import { counted } from "../words/quantities.ts";

export function AddHostDialog(): ReactNode {
  const add = async (form: FormData): Promise<void> => {
    // Asked first, because the token can't be fetched again if this fails.
    const { url } = await api.system.info.query();
    const joined = await api.hosts.add.mutate({
      name: filled(form, "name") ?? "",
      labels: parseLabels(filled(form, "labels") ?? ""),
    });
    showDialog(<JoinDialog {...joined} server={new URL(url)} />);
  };
  return (
    <Dialog title="Add a host" action={{ label: "Add host", run: add }}>
      <TextField label="Name" name="name" placeholder="build-1" required />
      <TextField
        label="Labels (optional)"
        name="labels"
        placeholder="region=eu, gpu=yes"
        hint="A manifest's [placement] can ask for these."
      />
    </Dialog>
  );
}

function JoinDialog({ name, token, server }: { name: string; token: string; server: URL }): ReactNode {
  return (
    <Dialog title={`Join ${name}`}>
      <p className="text-muted">Run this on the new machine. Its token is shown only now.</p>
      <Snippet text={`TORPOR_HOST_TOKEN=${token} torpor agentd --server ${server.origin}`} />
      {isLoopback(server.hostname) && (
        <>
          <p className="text-muted">
            That address is on loopback, so another machine needs a tunnel to it. Open one from here first:
          </p>
          <Snippet text={`ssh -N -R ${server.port}:127.0.0.1:${server.port} ${name}`} />
        </>
      )}
    </Dialog>
  );
}

export function DrainDialog({ name }: { name: string }): ReactNode {
  return (
    <Dialog title={`Drain ${name}`} action={{ label: "Drain", run: () => api.hosts.drain.mutate({ name }) }}>
      <p className="text-muted">
        Nothing new is placed on it, and its idle instances are suspended. They stay there, with their conversations,
        until you move or close them.
      </p>
    </Dialog>
  );
}

export function RemoveHostDialog({ host: { name, instances } }: { host: Host }): ReactNode {
  return (
    <Dialog
      title={`Remove ${name}`}
      action={{ label: "Remove host", danger: true, run: () => api.hosts.remove.mutate({ name }) }}
    >
      <p className="text-muted">
        Its token stops working at once, and it ends its runs.
        {instances > 0 &&
          ` What it holds (${counted(instances, "instance")}) is placed anew, and starts afresh: conversations and worktrees stay behind.`}
      </p>
    </Dialog>
  );
}
