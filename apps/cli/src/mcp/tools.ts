import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { createHttpClient } from "@torpor/client/http";
import type { Client } from "@torpor/client/router";
import { seconds } from "@torpor/core/time";
import type { Instance } from "@torpor/core/views";
import { z } from "zod";
import { findEndpoint, isInsideRun } from "../connect.ts";
import { asFailure } from "../failure.ts";

/** Clients give a call up after a minute unless told otherwise. */
const PATIENCE_SECONDS = 50;
const MOST_LISTED = 200;

const address = z.string().describe("AGENT or AGENT/KEY");
const timeout_seconds = z.number().positive().default(PATIENCE_SECONDS).describe("How long to wait.");

/** No tool decides an approval: that is for a person. */
export function addTools(server: McpServer): void {
  server.registerTool(
    "list",
    {
      description: "List the agents that you may message, and the state of their instances.",
      inputSchema: { agent: z.string().optional().describe("Only this agent.") },
      annotations: { readOnlyHint: true },
    },
    ({ agent }) => answer((api) => listFleet(api, agent)),
  );

  server.registerTool(
    "status",
    {
      description: "Show one instance, or how a message that was sent has ended. Looking wakes nothing.",
      inputSchema: { address: address.optional(), message_id: z.string().optional() },
      annotations: { readOnlyHint: true },
    },
    ({ address, message_id: id }) =>
      answer(async (api) =>
        id === undefined
          ? api.instances.get.query({ address: await orOwn(api, address) })
          : api.messages.get.query({ id }),
      ),
  );

  server.registerTool(
    "send",
    {
      description: isInsideRun()
        ? "Delegate an assignment to another agent. It returns at once: end your turn, and the result will come to you as a new message."
        : "Send an agent a durable message, and wait for its answer. If it is still queued or running then, follow it with status.",
      inputSchema: {
        address,
        text: z.string().optional().describe("Becomes payload.text."),
        payload: z.record(z.string(), z.unknown()).optional(),
        id: z.string().optional().describe("Sending the same id again gives the same message."),
        wait: z.boolean().default(!isInsideRun()),
        timeout_seconds,
      },
    },
    ({ text, payload, timeout_seconds, ...rest }, { signal }) =>
      answer((api) => {
        const whole = text === undefined ? (payload ?? {}) : { ...payload, text };
        return api.messages.send.mutate({ ...rest, payload: whole, timeoutMs: seconds(timeout_seconds) }, { signal });
      }),
  );

  server.registerTool(
    "wake",
    {
      description: "Start a cold instance ahead of need, and wait until it is active.",
      inputSchema: { address, timeout_seconds },
      annotations: { idempotentHint: true, destructiveHint: false },
    },
    ({ address, timeout_seconds }, { signal }) =>
      answer((api) => api.instances.wake.mutate({ address, timeoutMs: seconds(timeout_seconds) }, { signal })),
  );

  server.registerTool(
    "lease",
    {
      description: "Keep an instance live for a time (for_seconds), or end such a lease early (release).",
      inputSchema: {
        address: address.optional().describe("AGENT or AGENT/KEY. An agent leaves it out, for itself."),
        for_seconds: z.number().positive().optional(),
        reason: z.string().optional(),
        release: z.string().optional().describe("The id of the lease to end."),
      },
      annotations: { destructiveHint: false },
    },
    ({ address, for_seconds, reason, release }, { signal }) =>
      answer(async (api) => {
        if (release !== undefined) return api.leases.release.mutate({ id: release }, { signal });
        if (for_seconds === undefined) throw new Error("Give for_seconds to take a lease, or release to end one.");
        const lease = { address: await orOwn(api, address), forMs: Math.ceil(seconds(for_seconds)), reason };
        return api.leases.take.mutate({ ...lease, timeoutMs: seconds(PATIENCE_SECONDS) }, { signal });
      }),
  );
}

async function answer(call: (api: Client) => Promise<object>): Promise<CallToolResult> {
  try {
    const result = await call(createHttpClient({ ...findEndpoint(), source: "mcp" }));
    const isError = "status" in result && ["failed", "interrupted", "cancelled"].includes(String(result.status));
    return { content: [{ type: "text", text: JSON.stringify(result) }], isError };
  } catch (error) {
    return { content: [{ type: "text", text: asFailure(error).message }], isError: true };
  }
}

async function orOwn(api: Client, address: string | undefined): Promise<string> {
  if (address !== undefined) return address;
  const caller = await api.tokens.whoami.query();
  if (caller.kind !== "run") throw new Error("Give an address.");
  return caller.address;
}

/** It is read by a model, so it is brief and bounded. */
async function listFleet(api: Client, agent: string | undefined): Promise<object> {
  const [declared, instances] = await Promise.all([api.agents.list.query(), api.instances.list.query({ agent })]);
  const agents = declared.filter(({ name }) => name === (agent ?? name));
  const brief = ({ address, state, queued, blockers, error }: Instance): object => ({
    address,
    state,
    queued,
    blockers: blockers.map(({ kind }) => kind),
    error,
  });
  return {
    agents: agents
      .slice(0, MOST_LISTED)
      .map(({ name, desired, spec }) => ({ name, description: spec.description, key: spec.key, desired })),
    instances: instances.slice(0, MOST_LISTED).map(brief),
    total: { agents: agents.length, instances: instances.length },
  };
}
