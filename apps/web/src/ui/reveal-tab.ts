/** A ref for the current tab. At phone width tabs scroll sideways, and it may start out of sight. */
export function revealTab(tab: HTMLElement | null): void {
  tab?.parentElement?.scrollTo({ left: tab.offsetLeft - innerWidth / 3 });
}
