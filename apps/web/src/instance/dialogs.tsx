import { useQuery } from "@tanstack/react-query";
import type { Instance } from "@torpor/core/views";
import type { ReactNode } from "react";
import { Casualties } from "../controls/force.tsx";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Checkbox, filled, SelectField, TextField } from "../ui/fields.tsx";
import { counted } from "../words/quantities.ts";

export const unpause = (name: string): Promise<boolean> =>
  act(`Could not unpause ${name}`, () => api.agents.unpause.mutate({ name }));

export function PauseDialog({ agent }: { agent: string }): ReactNode {
  return (
    <Dialog
      title={`Pause ${agent}`}
      action={{
        label: "Pause",
        run: (form) => api.agents.pause.mutate({ name: agent, reason: filled(form, "reason") }),
      }}
    >
      <p className="text-muted">
        Each of its instances goes cold once its work is done. Messages wait until it is unpaused.
      </p>
      <TextField label="Reason (optional)" name="reason" />
    </Dialog>
  );
}

export function CloseDialog({ instance: { address, queued } }: { instance: Instance }): ReactNode {
  return (
    <Dialog
      title={`Close ${address}`}
      action={{ label: "Close instance", danger: true, run: () => api.instances.close.mutate({ address }) }}
    >
      <p className="text-muted">
        Closing says that its work is done. Messages are refused until it is woken
        {queued > 0 && `, and the queue (${counted(queued, "message")}) is cancelled`}. Its conversation and files are
        kept.
      </p>
      <Casualties address={address} heading="Closing it would end" />
    </Dialog>
  );
}

export function FreshDialog({ address }: { address: string }): ReactNode {
  return (
    <Dialog
      title={`Start ${address} on a new conversation`}
      action={{ label: "Start afresh", danger: true, run: () => api.instances.wake.mutate({ address, fresh: true }) }}
    >
      <p className="text-muted">
        It wakes with no memory of the present conversation. Its files, and the messages listed here, are kept.
      </p>
    </Dialog>
  );
}

export function MoveDialog({ instance: { address, host, stale } }: { instance: Instance }): ReactNode {
  const others = useQuery(trpc.hosts.list.queryOptions()).data?.filter(({ name }) => name !== host) ?? [];
  const move = (form: FormData): Promise<unknown> =>
    api.instances.move.mutate({ address, to: filled(form, "to"), force: form.has("force") });
  return (
    <Dialog title={`Move ${address}`} action={{ label: "Move and forget the conversation", danger: true, run: move }}>
      <p className="text-muted">
        Its conversation and worktree stay behind{host && ` on ${host}`}, so it starts afresh on the new host.
      </p>
      <SelectField label="To" name="to">
        <option value="">The host with the most available memory</option>
        {others.map(({ name, reachable, draining }) => (
          <option key={name} value={name} disabled={!reachable || draining}>
            {name}
            {reachable ? draining && " (draining)" : " (unreachable)"}
          </option>
        ))}
      </SelectField>
      <Checkbox name="force">
        {stale
          ? "Force it off the unreachable host, and mark the messages offered to that host as interrupted"
          : "Force it, ending any work in progress"}
      </Checkbox>
    </Dialog>
  );
}
