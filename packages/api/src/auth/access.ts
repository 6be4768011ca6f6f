import { hasRole, type Role } from "@torpor/core/access/roles";
import { forbidden } from "../errors.ts";
import type { Caller } from "./caller.ts";

/** Who may call something: people from a role upwards, and other kinds of token by name. */
export type Access = Role | "host" | "run" | "webhook";

export type Admitted<Who extends Access> = Extract<Caller, { kind: Who extends Role ? "person" : Who }>;

export function requireAccess<Who extends Access>(caller: Caller, access: readonly Who[]): Admitted<Who> {
  if (access.some((who) => admits(who, caller))) return caller as Admitted<Who>;
  const held = caller.kind === "person" ? caller.role : caller.kind;
  throw forbidden(`This needs a token of the kind ${access.join(" or ")}, and yours is of the kind ${held}.`);
}

function admits(who: Access, caller: Caller): boolean {
  if (who === "host" || who === "run" || who === "webhook") return caller.kind === who;
  return caller.kind === "person" && hasRole(caller.role, who);
}
