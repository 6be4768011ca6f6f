import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { addTools } from "./tools.ts";

const INSTRUCTIONS =
  "Torpor keeps agents available without keeping them in memory. An address is AGENT or AGENT/KEY. " +
  "A cold instance is healthy: a message wakes it into its conversation, so there is no need to wake it first.";

/** Serves until the client closes stdin. It starts without a server, and each call looks for one anew. */
export async function serveMcp(version: string): Promise<void> {
  const server = new McpServer({ name: "torpor", version }, { instructions: INSTRUCTIONS });
  addTools(server);
  await server.connect(new StdioServerTransport());
  // Closing calls off the waits in flight, which would otherwise keep the process alive.
  process.stdin.once("end", () => server.close());
}
