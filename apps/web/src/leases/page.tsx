"use client";
import { useQuery } from "@tanstack/react-query";
import { safeLine } from "@torpor/core/safe-text";
import type { Lease } from "@torpor/core/views";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { LEASE_LENGTHS } from "../controls/lease.ts";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { useInstance } from "../live/fleet.ts";
import { useRole } from "../live/session.ts";
import { AddressLink } from "../ui/address-link.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Menu, MenuItem, MenuLabel } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { NOTHING, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { formatBytes } from "../words/quantities.ts";

export function LeasesPage(): ReactNode {
  const operator = useRole("operator");
  const leases = useQuery(trpc.leases.list.queryOptions({}));
  return (
    <Page title="Leases" lead="A lease keeps an instance awake until it runs out or is released.">
      <Card flush>
        <Loaded query={leases}>
          {(list) =>
            list.length === 0 ? (
              <Empty title="No leases" command="torpor lease take ADDRESS --for 2h">
                Press Keep live on any row of the fleet, or run:
              </Empty>
            ) : (
              <Table
                label="Leases"
                rows={list}
                rowKey={({ id }) => id}
                columns={[
                  {
                    header: "Address",
                    cell: ({ address, status, owner, reason }) => (
                      <>
                        <AddressLink address={address} />{" "}
                        {status === "requested" && (
                          <Badge tone="warning" title="Its host has not confirmed it yet.">
                            requested
                          </Badge>
                        )}
                        <p className="text-muted text-xs [overflow-wrap:anywhere] md:hidden">
                          {safeLine(reason ? `${owner}: ${reason}` : owner, 200)}
                        </p>
                      </>
                    ),
                  },
                  { header: "Owner", wide: true, cell: ({ owner }) => safeLine(owner, 80) },
                  {
                    header: "Reason",
                    wide: true,
                    className: "text-muted [overflow-wrap:anywhere]",
                    cell: ({ reason }) => (reason ? safeLine(reason, 300) : NOTHING),
                  },
                  { header: "Holds", numeric: true, wide: true, cell: ({ address }) => <Held address={address} /> },
                  { header: "Time left", numeric: true, cell: ({ expiresAt }) => <Time at={expiresAt} as="left" /> },
                  operator && {
                    header: "Actions",
                    actions: true,
                    className: "md:w-52",
                    cell: (lease) => <LeaseButtons {...lease} />,
                  },
                ]}
              />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}

function Held({ address }: { address: string }): ReactNode {
  const bytes = useInstance(address)?.pssBytes;
  return bytes ? formatBytes(bytes) : NOTHING;
}

function LeaseButtons({ id }: Lease): ReactNode {
  return (
    <div className="flex justify-end gap-2 max-sm:flex-col">
      <Menu
        trigger={
          <Button small>
            Extend <ChevronDown />
          </Button>
        }
      >
        <MenuLabel>Extend by</MenuLabel>
        {LEASE_LENGTHS.map(([label, forMs]) => (
          <MenuItem
            key={label}
            onSelect={() => act("Could not extend the lease", () => api.leases.extend.mutate({ id, forMs }))}
          >
            {label}
          </MenuItem>
        ))}
      </Menu>
      <Button small onClick={() => act("Could not release the lease", () => api.leases.release.mutate({ id }))}>
        Release
      </Button>
    </div>
  );
}
