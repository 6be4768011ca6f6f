import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { Dialog, showDialog } from "../ui/dialog.tsx";
import { Key } from "../ui/key.tsx";
import { isShortcut } from "../ui/shortcuts.ts";
import { Jump } from "./jump.tsx";
import { usePages } from "./pages.ts";

export const openJump = (): void => showDialog(<Jump />);
export const showShortcuts = (): void => showDialog(<Shortcuts />);

/** The keys that work on every page. */
export function useGlobalKeys(): void {
  const router = useRouter();
  const pages = usePages();
  const afterG = useRef(false);
  const press = useEffectEvent((event: KeyboardEvent) => {
    const going = afterG.current;
    afterG.current = false;
    // Ctrl-K belongs to the program in a terminal.
    const inTerminal = event.target instanceof Element && event.target.closest(".xterm");
    if (event.key === "k" && (event.metaKey || (event.ctrlKey && !inTerminal))) openJump();
    else if (!isShortcut(event)) return;
    else if (going) {
      const page = pages.find(({ key }) => key === event.key);
      if (page) router.push(page.path);
    } else if (event.key === "g") afterG.current = true;
    else if (event.key === "?") showShortcuts();
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => press(event);
    // It listens first, so that the `a` of `g a` goes to Activity and allows nothing.
    document.addEventListener("keydown", listener, { capture: true });
    return () => document.removeEventListener("keydown", listener, { capture: true });
  }, []);
}

type Group = [title: string, shortcuts: [keys: string, does: string][]];

function Shortcuts(): ReactNode {
  const groups: Group[] = [
    ["Go to", usePages().map(({ key, title }) => [`g ${key}`, title])],
    [
      "Fleet",
      [
        ["/", "Search"],
        ["j k", "Next, previous row"],
        ["Enter", "Open"],
        ["x", "Select"],
        ["w", "Wake"],
        ["s", "Suspend"],
        ["l", "Keep live for an hour"],
        ["Esc", "Clear the selection"],
      ],
    ],
    [
      "Needs you",
      [
        ["j k", "Next, previous"],
        ["a", "Allow"],
        ["d", "Deny"],
        ["r", "Write an answer or a reason"],
        ["1–9", "Pick an option"],
      ],
    ],
    [
      "Instance",
      [
        ["m", "Write a message"],
        ["w s l", "Wake, suspend, keep live"],
        ["Shift+Esc", "Leave the terminal"],
      ],
    ],
  ];
  return (
    <Dialog title="Keyboard shortcuts">
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
        {groups.map(([title, shortcuts]) => (
          <div key={title} className="space-y-1">
            <h3 className="font-medium text-muted text-xs">{title}</h3>
            {shortcuts.map(([keys, does]) => (
              <p key={keys} className="flex items-center gap-1">
                <span className="flex-1">{does}</span>
                {keys.split(" ").map((key) => (
                  <Key key={key}>{key}</Key>
                ))}
              </p>
            ))}
          </div>
        ))}
      </div>
    </Dialog>
  );
}
