import { queryOptions, useQuery } from "@tanstack/react-query";
import { withSessionKey } from "@torpor/client/dashboard-key";
import { hasRole, type Role } from "@torpor/core/access/roles";
import { seconds } from "@torpor/core/time";
import { type Context, createContext, useContext } from "react";
import { lostAt } from "./connection.ts";
import { useStore } from "./store.ts";

interface Person {
  name: string;
  role: Role;
}

type Session = ({ signedIn: true } & Person) | { signedIn: false };

async function request(init?: RequestInit): Promise<Response> {
  const response = await fetch(withSessionKey("/session", window), init);
  if (response.ok) return response;
  const refusal: { error?: string } = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The control plane answered with status ${response.status}.`);
}

const session = queryOptions({
  queryKey: ["session"],
  queryFn: async (): Promise<Session> => (await request()).json(),
});

/** A socket that was closed doesn't say why, so while it is, this asks whether the token has ended. */
export function useSession(): { data: Session | undefined; error: Error | null } {
  const lost = useStore(lostAt) !== null;
  return useQuery({ ...session, refetchInterval: ({ state }) => (lost || state.error ? seconds(2) : false) });
}

export async function signIn(token: string): Promise<void> {
  // `fetch` would refuse it with words about headers.
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Check that you copied all of it, and no more.");
  await request({ method: "POST", headers: { authorization: `Bearer ${token}` } });
  location.reload();
}

export async function signOut(): Promise<void> {
  await request({ method: "DELETE" });
  location.reload();
}

export const SignedIn: Context<Person> = createContext<Person>({ name: "", role: "viewer" });

/** Whether to show the controls that need this role. The server checks again. */
export function useRole(needed: Role): boolean {
  return hasRole(useContext(SignedIn).role, needed);
}
