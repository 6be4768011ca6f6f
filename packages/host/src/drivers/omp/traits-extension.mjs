// OMP loads this for one run. It tells what RPC mode has no query for: the version, the kind of credential in use,
// and the state of each MCP server.
import { appendFileSync } from "node:fs";
import { join } from "node:path";

export default function torporTraits(pi) {
  pi.on("session_start", (_, context) => {
    // A sub-agent loads this too.
    if (!context.hasUI) return;
    const tell = (traits) => {
      const frame = { statusKey: "torpor-traits", statusText: JSON.stringify(traits) };
      // In RPC mode the run's output is OMP's stdout, whose frames must not be cut into.
      if (context.mode === "rpc") context.ui.setStatus(frame.statusKey, frame.statusText);
      else appendFileSync(join(process.env.TORPOR_RUN_DIR, "out"), `${JSON.stringify(frame)}\n`);
    };
    const origin = context.model && context.modelRegistry.authStorage.getCredentialOrigin(context.model.provider);
    tell({ version: pi.pi.VERSION, auth: origin?.kind ?? "none" });
    // Not awaited, since a wake waits for this handler. An OMP that keeps its servers elsewhere reports none.
    followServers(tell).catch(() => {});
  });
}

async function followServers(tell) {
  const servers = (await import("@oh-my-pi/pi-coding-agent/mcp")).MCPManager.instance();
  const list = () => {
    const names = servers.getAllServerNames().sort();
    tell({ mcpServers: names.map((name) => ({ name, status: servers.getConnectionStatus(name) })) });
  };
  servers.addConnectionStatusListener(list);
  list();
}
