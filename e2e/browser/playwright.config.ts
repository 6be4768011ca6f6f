import { defineConfig } from "@playwright/test";
import { CHROMIUM } from "./chromium.ts";

// Timeouts only end a hung test. They are long so that a busy machine fails nothing.
export default defineConfig({
  outputDir: "../../test-results",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1360, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: CHROMIUM,
  },
});
