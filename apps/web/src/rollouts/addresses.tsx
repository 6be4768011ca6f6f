import type { ReactNode } from "react";
import { useInstance } from "../live/fleet.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { useFirstFew } from "../ui/first-few.tsx";
import { StateMark } from "../ui/state.tsx";

/** Instances, each with the state that it is in now. */
export function Addresses({ addresses }: { addresses: readonly string[] }): ReactNode {
  const [shown, more] = useFirstFew(addresses, 40);
  return (
    <>
      <ul className="flex flex-wrap gap-1.5">
        {shown.map((address) => (
          <Member key={address} address={address} />
        ))}
      </ul>
      {more}
    </>
  );
}

function Member({ address }: { address: string }): ReactNode {
  const state = useInstance(address)?.state;
  return (
    <li title={state} className="flex min-h-6 items-center gap-1.5 rounded border px-2 text-xs">
      {state && <StateMark state={state} />}
      <AddressLink address={address} className="font-normal" />
    </li>
  );
}
