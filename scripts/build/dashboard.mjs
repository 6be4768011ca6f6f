import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./checkout.mjs";

export const NEXT = "node_modules/next/dist/bin/next";
export const NEXT_ENV = { NEXT_TELEMETRY_DISABLED: "1" };

/** Exports the dashboard as static files into dist/web, where the control plane serves it from. */
export function buildDashboard() {
  run(process.execPath, [NEXT, "build", "apps/web"], { env: NEXT_ENV });
  rmSync(join(root, "dist/web"), { recursive: true, force: true });
  cpSync(join(root, "apps/web/out"), join(root, "dist/web"), { recursive: true });
}
