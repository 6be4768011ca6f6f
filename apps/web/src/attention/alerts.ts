import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";
import { counted } from "../words/quantities.ts";
import { openConcerns, pendingApprovals } from "./needs.ts";

const SETTING = "notifications";

export const canAlert = (): boolean => "Notification" in window;

export const alertsWanted = (): boolean =>
  canAlert() && Notification.permission === "granted" && localStorage.getItem(SETTING) === "on";

export async function wantAlerts(wanted: boolean): Promise<void> {
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks notifications from this site. Allow them in its site settings.");
  }
  localStorage.setItem(SETTING, wanted ? "on" : "off");
}

/** If asked to, raises a browser notification for whatever comes to need a person while they look elsewhere. */
export function useAlerts(): void {
  const router = useRouter();
  const approvals = useQuery(pendingApprovals).data;
  const concerns = useQuery(openConcerns).data;
  const seen = useRef<Set<string> | null>(null);
  useEffect(() => {
    if (!approvals || !concerns) return;
    const needs = [
      ...approvals.map(({ id, address, title }) => ({ tag: id, who: address, what: title })),
      ...concerns.map(({ kind, address, host, messageId, detail }) => ({
        tag: `${kind} ${address ?? host} ${messageId}`,
        who: address ?? host,
        what: detail,
      })),
    ];
    const fresh = needs.filter(({ tag }) => seen.current?.has(tag) === false);
    seen.current = new Set(needs.map(({ tag }) => tag));
    const [first] = fresh;
    if (!first || !alertsWanted() || document.hasFocus()) return;
    const others = fresh.length > 1 ? `, and ${counted(fresh.length - 1, "other")}` : "";
    try {
      // The tag keeps several open tabs from each showing their own.
      const alert = new Notification(`${first.who} needs you${others}`, {
        body: safeLine(first.what, 200),
        tag: first.tag,
      });
      alert.onclick = () => {
        focus();
        router.push("/needs-you");
      };
    } catch {
      // Android's Chrome grants the permission, yet lets only a service worker use it.
    }
  }, [approvals, concerns, router]);
}
