import { Command } from "cmdk";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useInstances } from "../live/fleet.ts";
import { instanceHref } from "../ui/address-link.tsx";
import { closeDialog } from "../ui/dialog.tsx";
import { StateLabel } from "../ui/state.tsx";
import { usePages } from "./pages.ts";

const MOST_INSTANCES = 30;
const ITEM =
  "flex h-9 cursor-pointer items-center justify-between gap-3 rounded-md px-2.5 data-[selected=true]:bg-subtle";

/** Finds a page or an instance by name. */
export function Jump(): ReactNode {
  const router = useRouter();
  const [text, setText] = useState("");
  const matches = (name: string): boolean => name.toLowerCase().includes(text.trim().toLowerCase());
  const pages = usePages().filter(({ title }) => matches(title));
  const instances = (useInstances() ?? []).filter(({ address }) => matches(address)).slice(0, MOST_INSTANCES);
  const go = (href: string): void => {
    closeDialog();
    router.push(href);
  };
  return (
    <Command label="Page or instance" shouldFilter={false} loop>
      <Dialog.Title className="sr-only">Jump to</Dialog.Title>
      <Command.Input
        value={text}
        onValueChange={setText}
        placeholder="Jump to a page or an instance"
        className="h-12 w-full border-b px-4 text-base outline-none placeholder:text-muted"
      />
      <Command.List className="max-h-80 overflow-y-auto p-1.5">
        <Command.Empty className="p-6 text-center text-muted">Nothing has that name.</Command.Empty>
        {pages.map(({ path, title }) => (
          <Command.Item key={path} value={path} onSelect={go} className={ITEM}>
            {title}
          </Command.Item>
        ))}
        {instances.map(({ address, state }) => (
          <Command.Item key={address} value={instanceHref(address)} onSelect={go} className={ITEM}>
            <span className="truncate font-medium">{address}</span>
            <StateLabel state={state} />
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}
