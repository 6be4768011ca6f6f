import { isDeepStrictEqual } from "node:util";
import * as z from "zod";

// Codex stores a thread's settings with it, and a resume prefers them to the config. Left so, a conversation that once
// ran with no sandbox and no approvals would keep that through every wake, whatever its config or manifest said since.

const name = z.string().nullish().catch(null);
const flag = z.boolean().catch(false);

const config = z.object({
  approval_policy: z.unknown().optional(),
  approvals_reviewer: name,
  default_permissions: name,
  sandbox_mode: name,
  sandbox_workspace_write: z
    .object({
      writable_roots: z.array(z.string()).catch([]),
      network_access: flag,
      exclude_tmpdir_env_var: flag,
      exclude_slash_tmp: flag,
    })
    .nullish()
    .catch(null),
  model: name,
  model_reasoning_effort: name,
  model_provider: name,
});

const thread = z.object({
  approvalPolicy: z.unknown().optional(),
  approvalsReviewer: name,
  activePermissionProfile: z.object({ id: z.string() }).nullish().catch(null),
  sandbox: z.looseObject({ type: z.string() }).nullish().catch(null),
  model: name,
  reasoningEffort: name,
  modelProvider: name,
});

export type Configured = z.infer<typeof config>;
export type Stored = z.infer<typeof thread>;

/** From the reply to `config/read`. It may hold secrets, so it must not be logged as a frame that failed its schema. */
export function configuredIn(reply: unknown): Configured | null {
  return z.object({ config }).safeParse(reply).data?.config ?? null;
}

/** From the reply to `thread/resume`. */
export function storedIn(reply: unknown): Stored {
  return thread.parse(reply);
}

/** What `thread/settings/update` must change for a resumed thread to follow the config. */
export function changesFor(stored: Stored, configured: Configured): object {
  // A thread's provider can't be changed, and would not know another's model.
  const sameProvider = (configured.model_provider ?? "openai") === stored.modelProvider;
  const permissions = configured.default_permissions ?? (configured.sandbox_mode ? null : defaultProfile(stored));
  // Codex's default depends on the project, but always has a person asked.
  const approvalPolicy = configured.approval_policy ?? (stored.approvalPolicy === "never" ? "on-request" : null);
  return {
    ...change("approvalPolicy", stored.approvalPolicy, approvalPolicy),
    ...change("approvalsReviewer", stored.approvalsReviewer ?? "user", configured.approvals_reviewer ?? "user"),
    ...(permissions
      ? change("permissions", stored.activePermissionProfile?.id, permissions)
      : change("sandboxPolicy", stored.sandbox, sandboxOf(configured))),
    ...(sameProvider && change("model", stored.model, configured.model)),
    ...(sameProvider && change("effort", stored.reasoningEffort, configured.model_reasoning_effort)),
  };
}

/** Whether the thread has no approvals or no sandbox, though the config has. */
export function isUnguarded(stored: Stored, configured: Configured): boolean {
  const neverAsks = stored.approvalPolicy === "never" && configured.approval_policy !== "never";
  const fullAccess = (configured.default_permissions ?? configured.sandbox_mode)?.endsWith("danger-full-access");
  return neverAsks || (stored.sandbox?.type === "dangerFullAccess" && !fullAccess);
}

function change(key: string, from: unknown, to: unknown): object {
  return to === null || to === undefined || isDeepStrictEqual(from, to) ? {} : { [key]: to };
}

/** Codex starts a thread with one of these two, by whether its project is trusted. */
function defaultProfile({ sandbox }: Stored): string | null {
  if (!sandbox) return null;
  return sandbox.type === "workspaceWrite" ? ":workspace" : ":read-only";
}

function sandboxOf({ sandbox_mode: mode, sandbox_workspace_write: more }: Configured): object | null {
  if (mode === "danger-full-access") return { type: "dangerFullAccess" };
  if (mode === "read-only") return { type: "readOnly", networkAccess: false };
  if (mode !== "workspace-write") return null;
  return {
    type: "workspaceWrite",
    writableRoots: more?.writable_roots ?? [],
    networkAccess: more?.network_access ?? false,
    excludeTmpdirEnvVar: more?.exclude_tmpdir_env_var ?? false,
    excludeSlashTmp: more?.exclude_slash_tmp ?? false,
  };
}
