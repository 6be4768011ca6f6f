import type { Proof } from "@torpor/core/proof/report";
import type { ReactNode } from "react";
import { Badge } from "../ui/badge.tsx";

export const proofHref = (id: string): string => `/proofs?${new URLSearchParams({ id })}`;

export function ProofBadge({ proof: { status, passed, checks } }: { proof: Proof }): ReactNode {
  if (status !== "finished") return <Badge tone={status === "running" ? "accent" : "neutral"}>{status}</Badge>;
  if (passed) return <Badge tone="good">passed</Badge>;
  return <Badge tone="danger">failed: {checks.find((check) => check.passed === false)?.name}</Badge>;
}
