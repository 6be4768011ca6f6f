// This runs before anything is installed, so it imports esbuild only once it bundles.
import { join } from "node:path";
import { run } from "./checkout.mjs";
import { buildDashboard } from "./dashboard.mjs";
import { step } from "./stamp.mjs";

// A global install from git passes its own --global down to us, and a production shell would omit the build tools.
const INSTALL = ["ci", "--global=false", "--include=dev", "--ignore-scripts", "--prefer-offline", "--loglevel=error"];

const install = (folder) =>
  step({
    inputs: [join(folder, "package-lock.json")],
    stamp: join(folder, "node_modules/.torpor-stamp"),
    run: () => run("npm", INSTALL, { folder }),
  });

export const dependencies = install(".");
export const peers = install("bench");

export const program = step({
  inputs: ["package.json", "package-lock.json", "apps/agentd", "apps/cli", "packages", "scripts/build"],
  stamp: "dist/.stamp",
  run: async () => (await import("./bundle.mjs")).bundle(),
});

export const dashboard = step({
  inputs: ["package-lock.json", "apps/web", "packages/core", "packages/client"],
  stamp: "dist/web/.stamp",
  run: buildDashboard,
});
