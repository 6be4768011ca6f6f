import type { ReactNode } from "react";
import { lostAt } from "../live/connection.ts";
import { useFleetLoaded } from "../live/fleet.ts";
import { useStore } from "../live/store.ts";
import { Time } from "../ui/time.tsx";

export function ConnectionLight(): ReactNode {
  const lost = useStore(lostAt) !== null;
  const loaded = useFleetLoaded();
  const [label, fill] = lost ? ["Offline", "bg-danger"] : loaded ? ["Live", "bg-active"] : ["Connecting", "bg-cold"];
  return (
    <span className="flex items-center gap-1.5 px-1 text-muted text-xs">
      <span className={`size-1.5 rounded-full ${fill}`} />
      {label}
    </span>
  );
}

export function ConnectionBanner(): ReactNode {
  const since = useStore(lostAt);
  if (since === null) return null;
  return (
    <div className="sticky top-0 z-30 bg-danger-solid px-4 py-2 text-center text-white lg:top-12">
      <span role="alert" className="font-medium">
        Not connected to the control plane.
      </span>{" "}
      This is how things stood <Time at={since} />. Reconnecting…
    </div>
  );
}
