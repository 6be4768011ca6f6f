import type { Rollout } from "@torpor/core/rollout/views";
import type { ReactNode } from "react";
import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, showDialog } from "../ui/dialog.tsx";

export function Steering({ rollout: { id, status, manual, ready, inForce } }: { rollout: Rollout }): ReactNode {
  const steer = (verb: "pause" | "resume" | "advance"): Promise<boolean> =>
    act(`Could not ${verb} the rollout`, () => api.rollouts[verb].mutate({ id }));
  const undo = (verb: "abort" | "drop", label: string): void =>
    showDialog(
      <Dialog title={`${label}?`} action={{ label, danger: true, run: () => api.rollouts[verb].mutate({ id }) }}>
        <p className="text-muted">
          Its instances go back to the policy that they had before. Any that were always resident start again, and take
          their memory back.
        </p>
      </Dialog>,
    );
  if (inForce) return <Button onClick={() => undo("drop", "Drop the policy")}>Drop…</Button>;
  if (status !== "running" && status !== "paused") return null;
  return (
    <>
      <Button onClick={() => steer(status === "paused" ? "resume" : "pause")}>
        {status === "paused" ? "Resume" : "Pause"}
      </Button>
      <Button onClick={() => undo("abort", "Abort the rollout")}>Abort…</Button>
      {manual && (
        <Button look="primary" disabled={!ready} onClick={() => steer("advance")}>
          Advance
        </Button>
      )}
    </>
  );
}
