import Link from "next/link";
import type { ReactNode } from "react";
import { twMerge } from "tailwind-merge";

export const instanceHref = (address: string): string => `/instance?${new URLSearchParams({ address })}`;

interface AddressLinkProps {
  address: string;
  /** It keeps to one line. The agent is cut before the key, which is what tells its instances apart. */
  oneLine?: boolean;
  className?: string;
}

export function AddressLink({ address, oneLine, className }: AddressLinkProps): ReactNode {
  const [agent, key] = address.split("/");
  return (
    <Link
      href={instanceHref(address)}
      // Every row of a table would fetch the same page as it scrolls past.
      prefetch={false}
      title={address}
      aria-label={address}
      className={twMerge(
        "font-medium text-ink [overflow-wrap:anywhere] hover:underline",
        oneLine && "flex w-fit max-w-full",
        className,
      )}
    >
      {oneLine ? (
        <>
          <span className="min-w-0 max-w-fit flex-[1_0_3rem] truncate">{agent}</span>
          {key && <span className="truncate">/{key}</span>}
        </>
      ) : (
        address
      )}
    </Link>
  );
}
