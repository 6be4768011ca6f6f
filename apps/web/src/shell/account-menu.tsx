import { Check, CircleUser } from "lucide-react";
import { useTheme } from "next-themes";
import { type ReactNode, useContext } from "react";
import { act } from "../live/act.ts";
import { SignedIn, signOut } from "../live/session.ts";
import { IconButton } from "../ui/button.tsx";
import { Key } from "../ui/key.tsx";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../ui/menu.tsx";
import { showShortcuts } from "./keyboard.tsx";

const THEMES = { system: "System theme", light: "Light", dark: "Dark" };

export function AccountMenu(): ReactNode {
  const { name, role } = useContext(SignedIn);
  const { theme, setTheme } = useTheme();
  return (
    <Menu
      trigger={
        <IconButton label="Account and settings">
          <CircleUser />
        </IconButton>
      }
    >
      <MenuLabel>
        Signed in as <span className="font-medium text-ink">{name}</span> ({role})
      </MenuLabel>
      <MenuSeparator />
      {Object.entries(THEMES).map(([value, label]) => (
        <MenuItem key={value} onSelect={() => setTheme(value)}>
          {label}
          {theme === value && <Check aria-label="in use" className="size-3.5" />}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem onSelect={showShortcuts}>
        Keyboard shortcuts <Key>?</Key>
      </MenuItem>
      <MenuItem onSelect={() => act("Could not sign out", signOut)}>Sign out</MenuItem>
    </Menu>
  );
}
