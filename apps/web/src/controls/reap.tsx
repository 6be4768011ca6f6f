import { useQuery } from "@tanstack/react-query";
import type { Verdict } from "@torpor/core/lifecycle/words";
import { safeLine } from "@torpor/core/safe-text";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { api } from "../live/connection.ts";
import { Dialog, showDialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { counted } from "../words/quantities.ts";

export const offerReap = (address: string): void => showDialog(<ReapDialog address={address} />);

const processes = (count: number): string => counted(count, "process", "processes");

function ReapDialog({ address }: { address: string }): ReactNode {
  // Never from a cache: a person is about to act on it.
  const plan = useQuery({
    queryKey: ["reap plan", address],
    queryFn: () => api.instances.reap.mutate({ address, dryRun: true }),
    gcTime: 0,
  });
  const doomed = plan.data?.ended.length ?? 0;
  const reap = async (): Promise<void> => {
    const { ended, spared } = await api.instances.reap.mutate({ address });
    toast.success(`Ended ${processes(ended.length)}, and spared ${spared.length}`);
  };
  return (
    <Dialog
      title={`Reap ${address}`}
      action={{
        label: doomed > 0 ? `End ${processes(doomed)}` : "Reap",
        danger: true,
        disabled: doomed === 0,
        run: reap,
      }}
    >
      <Loaded query={plan}>
        {({ ended, spared, note }) => (
          <>
            <p className="text-muted">
              {ended.length > 0
                ? "Each gets SIGTERM, then SIGKILL after 2 s. Nothing on disk is deleted."
                : "There is nothing to end."}{" "}
              {note}
            </p>
            <Fates title="Would be ended" verdicts={ended} />
            <Fates title="Would be spared" verdicts={spared} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function Fates({ title, verdicts }: { title: string; verdicts: Verdict[] }): ReactNode {
  if (verdicts.length === 0) return null;
  return (
    <div>
      <h3 className="mb-1 font-medium">{title}</h3>
      <ul aria-label={title} className="divide-y rounded-md border">
        {verdicts.map(({ pid, command, why }) => (
          <li key={pid} className="px-3 py-2 text-xs leading-5">
            <code className="[overflow-wrap:anywhere]">{safeLine(command, 300)}</code>
            <p className="text-muted">
              pid {pid} · {why}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}
