import { type RefCallback, startTransition, useCallback, useState } from "react";

/** Whether an element has come near the screen yet, and the ref that it needs. Costly drawing can wait for that. */
export function useNearView(): [near: boolean, ref: RefCallback<HTMLElement>] {
  const [near, setNear] = useState(false);
  const ref = useCallback((element: HTMLElement) => {
    const watching = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && startTransition(() => setNear(true)),
      { root: element.closest("section"), rootMargin: "50% 0px" },
    );
    watching.observe(element);
    return () => watching.disconnect();
  }, []);
  return [near, ref];
}
