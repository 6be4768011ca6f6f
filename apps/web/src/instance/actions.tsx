import type { Instance } from "@torpor/core/views";
import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { controlsFor, InstanceButtons } from "../controls/buttons.tsx";
import { throughFence } from "../controls/suspend.tsx";
import { Button } from "../ui/button.tsx";
import { showDialog } from "../ui/dialog.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { useShortcuts } from "../ui/shortcuts.ts";
import { CloseDialog, FreshDialog, MoveDialog, PauseDialog, unpause } from "./dialogs.tsx";

export function InstanceActions({ instance }: { instance: Instance }): ReactNode {
  const { address, agent, desired, state, session, closedAt, residency } = instance;
  const { wake, suspend, keepLive } = controlsFor([instance]);
  useShortcuts({ w: wake.run, s: suspend.run, l: keepLive.run });
  return (
    <>
      <InstanceButtons instances={[instance]} />
      <Menu
        trigger={
          <Button aria-label="More actions" className="px-2">
            <Ellipsis />
          </Button>
        }
      >
        <MenuItem
          disabled={state === "cold" || residency === "oneshot"}
          onSelect={() => throughFence("restart", [address])}
        >
          Restart
        </MenuItem>
        {desired === "paused" ? (
          <MenuItem onSelect={() => unpause(agent)}>Unpause the agent</MenuItem>
        ) : (
          <MenuItem onSelect={() => showDialog(<PauseDialog agent={agent} />)}>Pause the agent…</MenuItem>
        )}
        <MenuSeparator />
        <MenuItem disabled={!session} onSelect={() => showDialog(<FreshDialog address={address} />)}>
          Start a new conversation…
        </MenuItem>
        <MenuItem onSelect={() => showDialog(<MoveDialog instance={instance} />)}>Move…</MenuItem>
        <MenuItem danger disabled={closedAt !== null} onSelect={() => showDialog(<CloseDialog instance={instance} />)}>
          Close…
        </MenuItem>
      </Menu>
    </>
  );
}
