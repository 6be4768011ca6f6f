import { useEffect, useState } from "react";

const STEADY_MS = 500;

/**
 * Whether an approval has held its place in a list for a moment. One that has just arrived, or moved up because a
 * colleague decided another, must not be allowed by a click that was aimed at whatever was there before.
 */
export function useSteady(place: number): boolean {
  const [held, setHeld] = useState<number | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setHeld(place), STEADY_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return held === place;
}
