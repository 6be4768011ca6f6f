import { useEffect, useEffectEvent } from "react";

/** Whether a key is a bare press that nothing else has a claim on: not typing, a chord, or inside a dialog or menu. */
export function isShortcut(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
  const claimed = "input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu]";
  return !(event.target instanceof Element && event.target.closest(claimed));
}

/** Single-key shortcuts, for as long as the component is shown. Only moving repeats while a key is held. */
export function useShortcuts(shortcuts: Record<string, (() => unknown) | false>): void {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const run = shortcuts[event.key];
    if (!run || !isShortcut(event) || (event.repeat && !"jk".includes(event.key))) return;
    event.preventDefault();
    run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => press(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
