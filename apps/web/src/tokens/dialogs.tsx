import type { Inputs } from "@torpor/client/router";
import { days } from "@torpor/core/time";
import { type ReactNode, useState } from "react";
import { api } from "../live/connection.ts";
import { Dialog, showDialog } from "../ui/dialog.tsx";
import { filled, SelectField, TextField } from "../ui/fields.tsx";
import { Snippet } from "../ui/snippet.tsx";
import { counted } from "../words/quantities.ts";

type TokenRole = Inputs["tokens"]["create"]["role"];

const ROLES: Record<TokenRole, string> = {
  viewer: "Sees everything, and changes nothing.",
  operator: "Also sends messages, wakes, suspends, approves and attaches.",
  admin: "Also manages agents, hosts, tokens and rollouts.",
  webhook: "Can only send messages to one agent or address.",
};

export function CreateTokenDialog(): ReactNode {
  const [role, setRole] = useState<TokenRole>("viewer");
  const create = async (form: FormData): Promise<void> => {
    const { name, token } = await api.tokens.create.mutate({
      role,
      name: filled(form, "name"),
      scope: filled(form, "scope"),
      expiresInMs: days(Number(form.get("days"))) || undefined,
    });
    showDialog(
      <Dialog title={`The token for ${name}`}>
        <p className="text-muted">
          Copy it now: only its hash is kept.{" "}
          {role === "webhook"
            ? "Send it as a bearer token."
            : "It can be pasted on the sign-in page, or set as TORPOR_TOKEN."}
        </p>
        <Snippet text={token} />
      </Dialog>,
    );
  };
  return (
    <Dialog title="Create a token" action={{ label: "Create", run: create }}>
      <TextField label="Name" name="name" required hint="The activity log shows it as the actor." />
      <SelectField
        label="Role"
        hint={ROLES[role]}
        value={role}
        onChange={(event) => setRole(event.target.value as TokenRole)}
      >
        {Object.keys(ROLES).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </SelectField>
      {role === "webhook" && <TextField label="Agent or address" name="scope" required />}
      <SelectField label="Expires" name="days" defaultValue="90">
        {[1, 7, 30, 90, 365].map((count) => (
          <option key={count} value={count}>
            In {counted(count, "day")}
          </option>
        ))}
        <option value="0">Never</option>
      </SelectField>
    </Dialog>
  );
}

export function RevokeTokenDialog({ id, name }: { id: string; name: string }): ReactNode {
  return (
    <Dialog
      title={`Revoke ${name}`}
      action={{ label: "Revoke", danger: true, run: () => api.tokens.revoke.mutate({ id }) }}
    >
      <p className="text-muted">
        It stops working at once, and every browser that signed in with it is signed out. This can't be undone.
      </p>
    </Dialog>
  );
}
