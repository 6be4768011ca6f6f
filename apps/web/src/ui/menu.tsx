import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-44 rounded-lg border border-edge bg-surface p-1 shadow-lg outline-none"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  onSelect: () => unknown;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ danger, ...rest }: MenuItemProps): ReactNode {
  return (
    <DropdownMenu.Item
      className={`flex h-10 cursor-pointer items-center justify-between gap-4 rounded-md px-2 outline-none data-disabled:pointer-events-none data-highlighted:bg-subtle data-disabled:opacity-40 sm:h-8 ${danger ? "text-danger" : ""}`}
      {...rest}
    />
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <DropdownMenu.Label className="px-2 py-1.5 text-muted text-xs">{children}</DropdownMenu.Label>;
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 h-px bg-line" />;
}
