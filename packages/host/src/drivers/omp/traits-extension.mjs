// OMP loads this for one run. It tells what RPC mode has no query for: the version, the kind of credential in use,
// and the state of each MCP server.
import { appendFileSync } from "node:fs";
import { join } from "node:path";

export default function torporTraits(pi) {
  let following = false;
  // A sub-agent loads this too, and has no user interface.
  pi.on("session_start", (_, context) => {
    if (!context.hasUI) return;
    const origin = context.model && context.modelRegistry.authStorage.getCredentialOrigin(context.model.provider);
    tell(context, { version: pi.pi.VERSION, auth: origin?.kind ?? "none" });
  });
  // Not at the start, where the import would delay a wake.
  pi.on("agent_end", (_, context) => {
    if (!context.hasUI || following) return;
    following = true;
    // An OMP that keeps its servers elsewhere reports none.
    followServers(context).catch(() => {});
  });
}

function tell(context, traits) {
  const frame = { statusKey: "torpor-traits", statusText: JSON.stringify(traits) };
  // In RPC mode the run's output is OMP's stdout, whose frames must not be cut into.
  if (context.mode === "rpc") context.ui.setStatus(frame.statusKey, frame.statusText);
  else appendFileSync(join(process.env.TORPOR_RUN_DIR, "out"), `${JSON.stringify(frame)}\n`);
}

async function followServers(context) {
  const servers = (await import("@oh-my-pi/pi-coding-agent/mcp")).MCPManager.instance();
  const list = () => {
    const names = servers.getAllServerNames().sort();
    tell(context, { mcpServers: names.map((name) => ({ name, status: servers.getConnectionStatus(name) })) });
  };
  servers.addConnectionStatusListener(list);
  list();
}
