import { digest } from "../digest.ts";
import type { Question } from "../lifecycle/words.ts";

export interface Button {
  text: string;
  callback_data: string;
}

export interface Press {
  /** See `handleOf`. */
  handle: string;
  /** A number is the index of an option. */
  choice: "allow" | "deny" | number;
}

const MAX_OPTIONS = 20;

/** Stands for an approval in a button's data, which may hold only 64 bytes. */
export function handleOf(approvalId: string): string {
  return digest(approvalId).slice(0, 32);
}

/** The rows of an inline keyboard. The last button always denies, so every keyboard names its approval. */
export function buttonsFor(approvalId: string, { kind, options }: Question): Button[][] {
  const handle = handleOf(approvalId);
  const button = (text: string, choice: Press["choice"]): Button => ({ text, callback_data: `${handle}:${choice}` });
  const choices = options
    .slice(0, MAX_OPTIONS)
    .map((option, at) => [button([...option.slice(0, 120).trim()].slice(0, 60).join("") || `Option ${at + 1}`, at)]);
  const allow = kind === "permission" ? [button("Allow", "allow")] : [];
  return [...choices, [...allow, button("Deny", "deny")]];
}

export function readPress(data: string): Press | null {
  const [, handle, choice] = /^([0-9a-f]{32}):(allow|deny|\d{1,2})$/.exec(data) ?? [];
  if (!handle) return null;
  return { handle, choice: choice === "allow" || choice === "deny" ? choice : Number(choice) };
}
