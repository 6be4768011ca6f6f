import { type RefCallback, useCallback } from "react";

const SLACK_PX = 48;

/** A ref for a scrolling box: it stays at the end as its one child grows, unless the reader has scrolled up. */
export function useFollowEnd(): RefCallback<HTMLElement> {
  return useCallback((box) => {
    if (!box?.firstElementChild) return;
    let following = true;
    let top = 0;
    const remember = (): void => {
      // Growth also moves the end away, so only scrolling upwards counts as leaving it.
      if (box.scrollHeight - box.scrollTop - box.clientHeight < SLACK_PX) following = true;
      else if (box.scrollTop < top) following = false;
      top = box.scrollTop;
    };
    const growth = new ResizeObserver(() => {
      if (following) box.scrollTop = box.scrollHeight;
    });
    box.addEventListener("scroll", remember);
    growth.observe(box.firstElementChild);
    return () => {
      box.removeEventListener("scroll", remember);
      growth.disconnect();
    };
  }, []);
}
