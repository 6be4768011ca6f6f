import { useRole } from "../live/session.ts";

interface Destination {
  path: string;
  title: string;
  /** What follows `g` to go there. */
  key: string;
}

const PAGES: Destination[] = [
  { path: "/", title: "Fleet", key: "f" },
  { path: "/needs-you", title: "Needs you", key: "n" },
  { path: "/leases", title: "Leases", key: "l" },
  { path: "/hosts", title: "Hosts", key: "h" },
  { path: "/schedules", title: "Schedules", key: "s" },
  { path: "/proofs", title: "Proofs", key: "p" },
  { path: "/rollouts", title: "Rollouts", key: "r" },
  { path: "/activity", title: "Activity", key: "a" },
];

export function usePages(): Destination[] {
  return useRole("admin") ? [...PAGES, { path: "/tokens", title: "Tokens", key: "t" }] : PAGES;
}

/** The tab that a path belongs to. */
export const sectionOf = (path: string): string => (path === "/instance" ? "/" : path);
