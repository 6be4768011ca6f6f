import type { Instance } from "@torpor/core/views";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "../ui/button.tsx";
import { Menu, MenuItem, MenuLabel } from "../ui/menu.tsx";
import { keepLive, LEASE_LENGTHS } from "./lease.ts";
import { suspend } from "./suspend.tsx";
import { wake } from "./wake.ts";

const canStayUp = ({ residency, desired }: Instance): boolean => residency !== "oneshot" && desired === "running";

interface Control {
  targets: string[];
  run: () => unknown;
}

/** Wake, Suspend and Keep live, each aimed at those of the instances that it applies to. */
export function controlsFor(instances: readonly Instance[]): Record<"wake" | "suspend" | "keepLive", Control> {
  const aim = (work: (addresses: string[]) => unknown, applies: (instance: Instance) => boolean): Control => {
    const targets = instances.filter(applies).map(({ address }) => address);
    return { targets, run: () => targets.length > 0 && work(targets) };
  };
  return {
    wake: aim(wake, (instance) => canStayUp(instance) && (instance.state === "cold" || instance.state === "quiescing")),
    suspend: aim(suspend, ({ state }) => state !== "cold"),
    keepLive: aim(keepLive, (instance) => canStayUp(instance) && !instance.closedAt),
  };
}

export function InstanceButtons({
  instances,
  ...style
}: { instances: readonly Instance[] } & Pick<ButtonProps, "look" | "small">): ReactNode {
  const controls = controlsFor(instances);
  const button = ({ targets, run }: Control): ButtonProps => ({
    ...style,
    disabled: targets.length === 0,
    onClick: run,
  });
  return (
    <div className={`flex items-center ${style.look === "quiet" ? "" : "gap-2"}`}>
      <Button {...button(controls.wake)}>Wake</Button>
      <Button {...button(controls.suspend)}>Suspend</Button>
      <div className="flex">
        <Button
          {...button(controls.keepLive)}
          title="For one hour"
          className={`rounded-r-none ${style.look === "quiet" ? "pr-1" : ""}`}
        >
          Keep live
        </Button>
        <Menu
          trigger={
            <Button
              {...style}
              disabled={controls.keepLive.targets.length === 0}
              aria-label="Other lengths"
              className="-ml-px w-6 rounded-l-none px-0 text-muted"
            >
              <ChevronDown />
            </Button>
          }
        >
          <MenuLabel>Keep live for</MenuLabel>
          {LEASE_LENGTHS.map(([label, ms]) => (
            <MenuItem key={label} onSelect={() => keepLive(controls.keepLive.targets, ms)}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      </div>
    </div>
  );
}
