"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { showDialog } from "../ui/dialog.tsx";
import { Empty } from "../ui/empty.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { CreateTokenDialog, RevokeTokenDialog } from "./dialogs.tsx";

export function TokensPage(): ReactNode {
  const admin = useRole("admin");
  const create = admin && (
    <Button look="primary" onClick={() => showDialog(<CreateTokenDialog />)}>
      Create token
    </Button>
  );
  return (
    <Page
      title="Tokens"
      lead="Whoever can send an agent a message can run code on its host. Give each person a token of their own."
      actions={create}
    >
      <Card flush>{admin ? <Tokens /> : <Empty title="Only an admin can see and manage tokens" />}</Card>
    </Page>
  );
}

function Tokens(): ReactNode {
  return (
    <Loaded query={useQuery(trpc.tokens.list.queryOptions())}>
      {(tokens) => (
        <Table
          label="Tokens"
          rows={tokens.toSorted((a, b) => Number(b.status === "active") - Number(a.status === "active"))}
          rowKey={({ id }) => id}
          columns={[
            {
              header: "Name",
              className: "[overflow-wrap:anywhere]",
              cell: ({ name, status }) => (
                <span className={status === "active" ? "font-medium" : "text-muted"}>{name}</span>
              ),
            },
            {
              header: "Role",
              className: "[overflow-wrap:anywhere]",
              cell: ({ role, scope }) => (scope ? `${role} for ${scope}` : role),
            },
            {
              header: "Status",
              cell: ({ status }) => <Badge tone={status === "active" ? "good" : "neutral"}>{status}</Badge>,
            },
            { header: "Id", wide: true, cell: ({ id }) => <code className="text-muted text-xs">{id}</code> },
            {
              header: "Created",
              wide: true,
              className: "text-muted",
              cell: ({ createdAt }) => <Time at={createdAt} />,
            },
            {
              header: "Ends",
              wide: true,
              className: "text-muted",
              cell: ({ revokedAt, expiresAt }) =>
                revokedAt ? <Time at={revokedAt} /> : expiresAt ? <Time at={expiresAt} /> : "never",
            },
            {
              header: "Actions",
              actions: true,
              cell: ({ id, name, status }) =>
                status === "active" && (
                  <Button small onClick={() => showDialog(<RevokeTokenDialog id={id} name={name} />)}>
                    Revoke…
                  </Button>
                ),
            },
          ]}
        />
      )}
    </Loaded>
  );
}
