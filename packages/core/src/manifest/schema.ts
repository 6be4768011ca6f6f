import { z } from "zod";
import { count, countOrNone, duration, labels, name, text, texts, word } from "./fields.ts";
import { notifiersSchema } from "./notifiers.ts";
import { retrySchema, scheduleSchema } from "./schedules.ts";

/** git would read it as an option. */
const gitArgument = word.regex(/^[^-]/, `can't start with "-"`);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'must be letters, digits and "_", and not start with a digit');
const ignored = z.looseObject({}).describe("dotagent's; accepted and ignored.");

export const agentSchema = z.strictObject({
  name: name.describe("Unique in the fleet, and the first part of every address."),
  description: text.optional(),
  version: text.optional(),
  labels: labels.optional().describe("What rollouts and filters select by."),
  delegates: z.array(name).optional().describe("The agents that this one may message."),
  timeout_seconds: duration.optional().describe("One request's deadline. Default: 1800, and none for a harness."),
  monitor: z.boolean().optional().describe("With false, its schedules run only on request."),
});

const runSchema = z.strictObject({
  driver: z.enum(["command", "claude-code", "codex", "omp", "acp", "terminal"]).optional(),
  command: word.optional().describe("The program alone, without arguments. A harness driver has a default."),
  args: texts.optional(),
  working_dir: word.optional().describe("Relative to the manifest, or to the worktree if there is a workspace."),
  ask_tools: z.array(word).optional().describe("Tools that need a person's approval, and can wait for it while cold."),
});

export const lifecycleSchema = z.strictObject({
  residency: z
    .enum(["oneshot", "on-demand", "always"])
    .optional()
    .describe("Default: oneshot, and always for a harness."),
  mode: z.enum(["oneshot", "persistent"]).optional().describe("dotagent's word; persistent means on-demand."),
  key: word.optional().describe("A payload field: one instance per value."),
  idle_timeout_seconds: z.number().min(0).optional().describe("0 is as soon as it is idle. Default: 1800."),
  startup_timeout_seconds: duration.optional().describe("Default: 30."),
  max_invocations: countOrNone
    .optional()
    .describe("Requests per run; 0 is no limit. Default: 120, none for a harness."),
  max_instances: count.optional().describe("Live instances per host. Default: 8, and no limit for a harness."),
  side_processes: z.enum(["keep", "block", "end"]).optional().describe("At a safe suspend. Default: keep."),
  reap_after_seconds: duration.optional().describe("This long after the last turn, jobs and side processes end."),
  continuity: z.enum(["resume", "resume-or-fresh", "fresh"]).optional().describe("Default: resume, or fail."),
});

const gatewaySchema = z.strictObject({
  max_concurrent: count.optional().describe("Conversations answered at once. Default: 4, no limit for a harness."),
  overflow: z.enum(["queue", "reject"]).optional().describe("What a conversation past that gets. Default: queue."),
  max_queued: count.optional().describe("Waiting messages per conversation. Default: 64."),
  per_minute: countOrNone.optional().describe("Per sender; 0 is no limit. Default: 30, and none for a harness."),
});

export const manifestSchema = z.strictObject({
  agent: agentSchema,
  run: runSchema,
  workspace: z
    .strictObject({
      git: gitArgument.describe("A path on the host, or a URL."),
      ref: gitArgument.optional(),
      setup: word.optional().describe("A shell command, run once in a new worktree."),
    })
    .optional()
    .describe("Gives each instance its own git worktree."),
  sidecars: z
    .array(z.strictObject({ command: word, args: texts.optional() }))
    .optional()
    .describe("Started and stopped with each run."),
  env: z.strictObject({ inherit: z.boolean().optional(), extra: z.record(variable, text).optional() }).optional(),
  lifecycle: lifecycleSchema.optional(),
  gateway: gatewaySchema.optional(),
  placement: z.strictObject({ host: word.optional(), labels: labels.optional() }).optional(),
  defaults: retrySchema.optional().describe("For every schedule that doesn't set its own."),
  schedules: z.array(scheduleSchema).max(100).optional(),
  notifiers: notifiersSchema,
  security: ignored.optional(),
  on_success: z.array(ignored).optional(),
  on_failure: z.array(ignored).optional(),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** For editors that complete and check `agent.toml`. */
export function manifestJsonSchema(): object {
  return { title: "Torpor agent manifest", ...z.toJSONSchema(manifestSchema, { target: "draft-7", io: "input" }) };
}
