import type { Instance } from "@torpor/core/views";
import Link from "next/link";
import type { ReactNode } from "react";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../words/quantities.ts";

export function StaleNotice({ instances }: { instances: readonly Instance[] }): ReactNode {
  const stale = instances.filter((instance) => instance.stale);
  const hosts = [...new Set(stale.map(({ host }) => host))];
  return (
    <Notice tone="warning">
      <Link href="/hosts" className="link">
        {hosts.length > 3 ? counted(hosts.length, "host") : hosts.join(", ")}
      </Link>{" "}
      can't be reached. What is shown for {counted(stale.length, "instance")} is the last thing known, and messages to{" "}
      {stale.length === 1 ? "it" : "them"} wait.
    </Notice>
  );
}
