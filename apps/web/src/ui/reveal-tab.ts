import type { RefCallback } from "react";

/** A ref for the current tab. At phone width tabs scroll sideways, and it may be out of sight. */
export const revealTab: RefCallback<HTMLElement> = (tab) => {
  const strip = tab?.parentElement;
  if (!strip) return;
  const resizing = new ResizeObserver(() => strip.scrollTo({ left: tab.offsetLeft - innerWidth / 3 }));
  resizing.observe(strip);
  return () => resizing.disconnect();
};
