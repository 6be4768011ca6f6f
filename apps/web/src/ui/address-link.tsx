import Link from "next/link";
import type { ReactNode } from "react";
import { twMerge } from "tailwind-merge";

export const instanceHref = (address: string): string => `/instance?${new URLSearchParams({ address })}`;

export function AddressLink({ address, className }: { address: string; className?: string }): ReactNode {
  return (
    <Link
      href={instanceHref(address)}
      // Every row of a table would fetch the same page as it scrolls past.
      prefetch={false}
      title={address}
      className={twMerge("font-medium text-ink [overflow-wrap:anywhere] hover:underline", className)}
    >
      {address}
    </Link>
  );
}
