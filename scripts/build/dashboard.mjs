import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./checkout.mjs";

/** Exports the dashboard as static files into dist/web, where the control plane serves it from. */
export function buildDashboard() {
  run(process.execPath, ["node_modules/next/dist/bin/next", "build", "apps/web"], {
    env: { NEXT_TELEMETRY_DISABLED: "1" },
  });
  rmSync(join(root, "dist/web"), { recursive: true, force: true });
  cpSync(join(root, "apps/web/out"), join(root, "dist/web"), { recursive: true });
}
