import type { Instance } from "@torpor/core/views";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { Conversation } from "../conversation/conversation.tsx";
import { setParameters, useChoice } from "../live/url-state.ts";
import { TerminalTab } from "../terminal/tab.tsx";
import { Card } from "../ui/card.tsx";
import { revealTab } from "../ui/reveal-tab.ts";
import { Logs } from "./logs.tsx";
import { Manifest } from "./manifest.tsx";
import { ProcessTree } from "./process-tree.tsx";
import { Receipts } from "./receipts.tsx";
import { Timeline } from "./timeline.tsx";

const PANELS = {
  conversation: Conversation,
  terminal: TerminalTab,
  timeline: Timeline,
  processes: ProcessTree,
  receipts: Receipts,
  logs: Logs,
  manifest: Manifest,
};
const NAMES = Object.keys(PANELS) as (keyof typeof PANELS)[];

export function InstanceTabs({ instance }: { instance: Instance }): ReactNode {
  const tab = useChoice("tab", [instance.driver === "terminal" ? "terminal" : "conversation", ...NAMES]);
  const Panel = PANELS[tab];
  return (
    <Card flush className="overflow-clip">
      <Tabs.Root value={tab} onValueChange={(name) => setParameters({ tab: name })}>
        <Tabs.List aria-label="Views" className="tab-strip flex border-b pl-1">
          {NAMES.map((name) => (
            <Tabs.Trigger
              key={name}
              ref={name === tab ? revealTab : undefined}
              value={name}
              className="h-11 shrink-0 cursor-pointer border-transparent border-y-2 px-3 font-medium text-muted -outline-offset-4! hover:text-ink data-[state=active]:border-b-accent data-[state=active]:text-ink"
            >
              {name.replace(/^./, (initial) => initial.toUpperCase())}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content
          value={tab}
          className="relative flex h-[max(22rem,100dvh-18rem)] flex-col overflow-auto -outline-offset-2! lg:h-[max(26rem,100dvh-12.5rem)]"
        >
          <Panel instance={instance} />
        </Tabs.Content>
      </Tabs.Root>
    </Card>
  );
}
