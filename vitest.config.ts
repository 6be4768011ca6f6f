import { defineConfig } from "vitest/config";

const suite = (name: string, include: string[], timeout: number) => ({
  test: { name, include, exclude: ["**/node_modules/**"], testTimeout: timeout, hookTimeout: timeout },
});

// Timeouts only end a hung test. They are long so that a busy machine fails nothing.
export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      suite("unit", ["{packages,apps}/*/src/**/*.test.ts"], 90_000),
      suite("product", ["e2e/product/**/*.test.ts"], 180_000),
      suite("system", ["e2e/system/**/*.test.ts"], 300_000),
      suite("harnesses", ["e2e/harnesses/**/*.test.ts"], 300_000),
      suite("install", ["e2e/install/**/*.test.ts"], 600_000),
    ],
  },
});
