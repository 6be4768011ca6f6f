import type { Fact, Status } from "@torpor/core/lifecycle/facts";
import { KiB } from "@torpor/core/limits";
import type { Hello, Signal } from "@torpor/core/link/frames";
import { z } from "zod";
import { brief } from "../events/brief.ts";

/** What a host may say. One host's nonsense must not break the listings of the whole fleet. */

const text = z.string();
const optionalText = text.nullable();
/** A status is read with every listing and every send, and much of its text is an agent's. */
const short = text.transform((words) => brief(words, 16 * KiB));
const amount = z.number();
const optionalAmount = amount.nullable();
const count = z.int32().nonnegative();
const serial = z.int().nonnegative();
/** Something that happened, unlike a deadline, is a date that Postgres can hold. */
const moment = z.number().min(0).max(Date.UTC(9999, 0));
const state = z.enum(["cold", "starting", "active", "quiescing"]);
const endReason = z.enum([
  "idle",
  "requested",
  "forced",
  "paused",
  "closed",
  "finished",
  "start_failed",
  "max_invocations",
  "timeout",
  "crashed",
  "evicted",
  "config_changed",
  "shutdown",
  "pressure",
  "orphaned",
]);
const bytes = z.number().min(0).max(Number.MAX_SAFE_INTEGER).transform(Math.round);
const footprint = z.object({ processes: count, threads: count, pssBytes: bytes, swapBytes: bytes });
const sideProcesses = z.array(z.object({ pid: amount, command: short, pssBytes: bytes, since: amount }));
const blockers = z.array(
  z.object({
    kind: z.enum(["turn", "job", "approval", "attachment", "lease", "unflushed", "unknown"]),
    detail: short,
    since: amount,
  }),
);
const verdicts = z.array(z.object({ pid: amount, command: text, why: text }));

const memory = z.object({
  totalBytes: amount,
  availableBytes: amount,
  swapTotalBytes: amount,
  swapUsedBytes: amount,
  stallPercent: optionalAmount,
  budgetBytes: optionalAmount,
});

/** Read before the rest of a hello, which another version may have changed. */
export const versionSchema = z.looseObject({ linkVersion: amount, version: text.max(100) });

export const helloSchema: z.ZodType<Hello, Hello> = z.object({
  ...versionSchema.shape,
  homeId: text.max(200),
  databaseId: optionalText,
  acked: serial,
  applied: z.array(z.object({ address: text, epoch: serial, seq: serial })),
  containment: text.max(200),
  memoryKind: z.enum(["pss", "rss"]),
  platform: text.max(200),
  labels: z.record(text, text),
  memory,
});

export const signalSchema: z.ZodType<Signal, Signal> = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("sample"),
    memory,
    instances: z.array(footprint.extend({ address: text, generation: count, sideProcesses })),
    trouble: short.optional(),
  }),
  z.object({ type: z.literal("progress"), address: text, messageId: optionalText, text }),
  z.object({ type: z.literal("answer"), id: text, value: z.unknown(), error: optionalText }),
  z.object({ type: z.literal("data"), id: text, text }),
  z.object({ type: z.literal("closed"), id: text, error: optionalText }),
]);

/** A bad figure from a harness must not cost the status that carries it. */
const used = amount.catch(0);

const status: z.ZodType<Status> = z.object({
  state,
  reason: optionalText,
  since: amount,
  generation: count,
  applied: serial,
  error: short.nullable(),
  blockers,
  waiting: short.nullable(),
  retiring: endReason.nullable(),
  idleSince: optionalAmount.catch(null),
  suspendsAt: optionalAmount.catch(null),
  failures: amount,
  retryAt: optionalAmount.catch(null),
  limitedUntil: optionalAmount.catch(null),
  timerAt: optionalAmount.catch(null),
  pid: optionalAmount,
  sideProcesses,
  session: optionalText,
  workspace: optionalText,
  startMs: optionalAmount,
  usage: z.object({ inputTokens: used, outputTokens: used, costUsd: optionalAmount.catch(null) }),
  traits: z.object({
    version: optionalText.catch(null),
    auth: optionalText.catch(null),
    mcpServers: z
      .array(z.object({ name: text, status: text }))
      .nullable()
      .catch(null),
  }),
});

const fact = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), address: text, epoch: serial, at: moment, ...shape });

export const factSchema: z.ZodType<Fact> = z.discriminatedUnion("type", [
  fact("status", { status }),
  fact("transition", { generation: count, from: state, to: state, reason: text }),
  fact("spawned", { generation: count, tokenHash: text.max(200) }),
  fact("ready", { generation: count, ms: amount, resumed: z.boolean() }),
  fact("receipt", {
    receipt: z.object({
      generation: count,
      reason: endReason,
      requestsAnswered: count,
      startedAt: moment,
      endedAt: moment,
      freed: footprint,
      error: optionalText,
    }),
  }),
  fact("message", {
    id: text,
    seq: serial,
    status: z.enum(["queued", "running", "answered", "failed", "interrupted", "cancelled"]),
    generation: count.nullable(),
    output: optionalText,
    error: optionalText,
    toolCalls: count,
  }),
  fact("asked", {
    id: text.max(256),
    generation: count,
    question: z.object({
      key: text,
      kind: z.enum(["permission", "question"]),
      title: text,
      detail: optionalText,
      options: z.array(text),
      coldSafe: z.boolean(),
      shell: z.object({ command: text, cwd: optionalText }).optional(),
    }),
  }),
  fact("void", { id: text }),
  fact("lease", { id: text, status: z.enum(["held", "ended"]), expiresAt: amount, why: optionalText }),
  fact("outcome", {
    seq: serial,
    outcome: z.discriminatedUnion("result", [
      z.object({
        result: z.literal("done"),
        reaped: z.object({ ended: verdicts, spared: verdicts, note: optionalText }).optional(),
      }),
      z.object({ result: z.literal("refused"), error: text, blockers }),
      z.object({ result: z.literal("failed"), error: text }),
    ]),
  }),
  fact("notice", { event: text.max(100), generation: count, critical: z.boolean(), detail: text }),
]);
