import { hash, randomBytes } from "node:crypto";

/** A token's prefix says where to look it up. Hosts make the tokens of runs, as `run_<random>`. */
export type SecretKind = "torpor" | "host" | "link" | "session";

export function newSecret(kind: SecretKind): string {
  return `${kind}_${randomBytes(32).toString("base64url")}`;
}

/** The only form in which a token is stored. Equal to core's `digest`, and native because every request needs it. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret);
}
