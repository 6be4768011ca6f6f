import { Search } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useNeeds } from "../attention/needs.ts";
import { useFleetLoaded } from "../live/fleet.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Key } from "../ui/key.tsx";
import { revealTab } from "../ui/reveal-tab.ts";
import { formatCount } from "../words/quantities.ts";
import { AccountMenu } from "./account-menu.tsx";
import { ConnectionLight } from "./connection-status.tsx";
import { openJump, useGlobalKeys } from "./keyboard.tsx";
import { Logo } from "./logo.tsx";
import { sectionOf, usePages } from "./pages.ts";

export function Header(): ReactNode {
  const section = sectionOf(usePathname());
  const pages = usePages();
  const { count } = useNeeds();
  // Fetching the other pages' code would slow the loading of a large fleet.
  const prefetch = useFleetLoaded() && "auto";
  useGlobalKeys();
  return (
    <header className="top-0 z-30 border-b bg-surface lg:sticky">
      <div className="mx-auto flex max-w-[100rem] flex-wrap items-center gap-x-5 px-3 sm:px-6">
        <Link href="/" prefetch={prefetch} className="flex h-11 items-center lg:h-[47px]">
          <Logo />
        </Link>
        <nav
          aria-label="Pages"
          className="order-last -mx-3 flex min-w-0 grow basis-full tab-strip lg:order-none lg:mx-0 lg:basis-0"
        >
          {pages.map(({ path, title }) => (
            <Link
              key={path}
              ref={path === section ? revealTab : undefined}
              href={path}
              prefetch={prefetch}
              aria-current={path === section ? "page" : undefined}
              className="flex h-10 shrink-0 items-center gap-1.5 border-transparent border-y-2 px-3 font-medium text-muted -outline-offset-4! hover:text-ink aria-[current]:border-b-accent aria-[current]:text-ink lg:h-[47px]"
            >
              {title}
              {path === "/needs-you" && count > 0 && <Badge tone="warning">{formatCount(count)}</Badge>}
            </Link>
          ))}
        </nav>
        <div className="ml-auto flex items-center gap-2">
          <ConnectionLight />
          <Button small look="quiet" aria-label="Jump to" onClick={openJump} className="text-muted">
            <Search />
            <span aria-hidden className="flex items-center gap-1.5 max-xl:hidden">
              Jump to <Key>{/Mac|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K"}</Key>
            </span>
          </Button>
          <AccountMenu />
        </div>
      </div>
    </header>
  );
}
