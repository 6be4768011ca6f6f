import { safeLine } from "@torpor/core/safe-text";
import type { Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import { Facts } from "../ui/facts.tsx";
import { Time } from "../ui/time.tsx";
import { counted, formatBytes, formatCompact, formatLatency } from "../words/quantities.ts";

const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

const code = (text: string | null): ReactNode => text && <code className="text-xs">{safeLine(text, 300)}</code>;

const filterLink = (name: "host" | "agent", value: string): ReactNode => (
  <Link href={`/?${new URLSearchParams({ [name]: value })}`} className="link">
    {value}
  </Link>
);

export function Details({ instance }: { instance: Instance }): ReactNode {
  const { host, state, usage, traits, startMs, timerAt } = instance;
  const live = state !== "cold";
  return (
    <Card title="Details">
      <Facts
        facts={[
          ["Agent", filterLink("agent", instance.agent)],
          ["Host", host ? filterLink("host", host) : "Not placed yet"],
          ["Driver", `${instance.driver} ${safeLine(traits.version ?? "", 60)}`],
          ["Residency", `${instance.residency}${instance.override?.residency ? " (override)" : ""}`],
          ["Generation", instance.generation],
          ["In this state", <Time key="since" at={instance.since} as="elapsed" />],
          ["Pid", instance.pid],
          [
            "Runtime",
            live && `${counted(instance.processes, "process", "processes")}, ${counted(instance.threads, "thread")}`,
          ],
          ["PSS", live && formatBytes(instance.pssBytes)],
          ["Swap", instance.swapBytes > 0 && formatBytes(instance.swapBytes)],
          ["Released", instance.releasedBytes > 0 && formatBytes(instance.releasedBytes)],
          ["Last start took", startMs !== null && formatLatency(startMs)],
          ["Its next timer", timerAt && <Time key="timer" at={timerAt} />],
          [
            "Tokens",
            usage.inputTokens + usage.outputTokens > 0 &&
              `${formatCompact(usage.inputTokens)} in, ${formatCompact(usage.outputTokens)} out`,
          ],
          ["Cost", usage.costUsd !== null && dollars.format(usage.costUsd)],
          ["Credential", traits.auth && safeLine(traits.auth, 100)],
          [
            "MCP servers",
            traits.mcpServers?.map(({ name, status }) => safeLine(`${name} (${status})`, 100)).join(", ") || null,
          ],
          ["Session", code(instance.session)],
          ["Workspace", code(instance.workspace)],
        ]}
      />
    </Card>
  );
}
