import { useEffect, useState } from "react";

/** Follows a value once it has stayed the same for a moment, so that typing or scrolling makes one request. */
export function useSettled(value: string, ms: number): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
