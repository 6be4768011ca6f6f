import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useNeeds } from "../attention/needs.ts";
import { useParameter } from "../live/url-state.ts";
import { usePages } from "./pages.ts";

export function TabTitle(): ReactNode {
  const path = usePathname();
  const address = useParameter("address");
  const page = usePages().find((candidate) => candidate.path === path)?.title;
  const { count } = useNeeds();
  const name = path === "/instance" ? address : page;
  return <title>{`${count > 0 ? `(${count}) ` : ""}${name ? `${name} · ` : ""}Torpor`}</title>;
}
