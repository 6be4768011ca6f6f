import type { NextConfig } from "next";

const config: NextConfig = {
  output: "export",
  // `npm run typecheck` checks the types, so that installing Torpor doesn't wait for it.
  typescript: { ignoreBuildErrors: true },
  agentRules: false,
};

export default config;
