import type { InitializeRequest, LoadSessionRequest, NewSessionRequest } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { call, type Peer } from "../harness/json-rpc.ts";
import { becomeReady, failStart } from "../harness/turns.ts";
import type { AcpState, AcpStep } from "./state.ts";

const PROTOCOL_VERSION = 1;
const AUTH_REQUIRED = -32000;

export const CANNOT_RESUME: string =
  "this agent declares neither loadSession nor session resume, so ending it would lose the conversation. " +
  'Use a version that does, or set continuity = "fresh"';

export function greet(step: AcpStep): void {
  const clientInfo = { name: "torpor", version: "1" };
  call(step, "initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo,
  } satisfies InitializeRequest);
}

const initialized = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ version: z.string() }).nullish().catch(null),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: z.object({ resume: z.object({}).nullish() }).nullish(),
    })
    .nullish(),
});

export const greeting: Partial<Peer<AcpState>> = {
  replies: {
    initialize(step, { result, error }) {
      if (error !== null) return failStart(step, "startFailed", `the agent refused to initialise: ${error}`);
      const { protocolVersion, agentInfo, agentCapabilities: can } = initialized.parse(result);
      if (protocolVersion !== PROTOCOL_VERSION) {
        return failStart(
          step,
          "startFailed",
          `the agent speaks ACP ${protocolVersion}, and Torpor speaks ${PROTOCOL_VERSION}`,
        );
      }
      step.report({ type: "traits", traits: { version: agentInfo?.version ?? null } });
      // Loading is preferred, because it replays the history, which is the only evidence of it that ACP gives.
      const method = can?.loadSession ? "session/load" : can?.sessionCapabilities?.resume ? "session/resume" : null;
      if (method) step.set({ resumable: true });

      const { sessionId, cwd } = step.state;
      if (sessionId === null) startAnew(step);
      else if (method) call(step, method, { sessionId, cwd, mcpServers: [] } satisfies LoadSessionRequest);
      else lost(step, "it can't resume a session");
    },

    "session/new"(step, { result, error }) {
      if (error !== null) return failStart(step, "startFailed", `the agent could not start a conversation: ${error}`);
      step.set({ sessionId: z.object({ sessionId: z.string() }).parse(result).sessionId, spentUsd: 0 });
      open(step);
    },

    "session/load"(step, { error, code }) {
      if (error !== null) return lost(step, error, code);
      if (step.state.used && !step.state.replayed) return lost(step, "it accepted the id, and replayed no history");
      open(step);
    },

    "session/resume"(step, { error, code }) {
      if (error !== null) return lost(step, error, code);
      const detail = "the agent resumed the session, but can't load one, so its history could not be checked";
      if (step.state.used) step.report({ type: "notice", event: "resume_unverified", detail });
      open(step);
    },
  },
};

function startAnew(step: AcpStep): void {
  call(step, "session/new", { cwd: step.state.cwd, mcpServers: [] } satisfies NewSessionRequest);
}

function lost(step: AcpStep, why: string, code?: unknown): void {
  // The conversation is still there for whoever signs in, so this must not lead to a new one.
  if (code === AUTH_REQUIRED) return failStart(step, "startFailed", `the agent is not signed in: ${why}`);
  if (!step.state.used) return startAnew(step);
  failStart(
    step,
    "resumeFailed",
    `the agent did not bring back the transcript of session ${step.state.sessionId}: ${why}`,
  );
}

function open(step: AcpStep): void {
  reportSession(step);
  becomeReady(step);
}

export function reportSession(step: AcpStep): void {
  const { sessionId: id, spentUsd } = step.state;
  if (id !== null) step.report({ type: "session", id, memo: spentUsd === null ? null : `${spentUsd}` });
}
