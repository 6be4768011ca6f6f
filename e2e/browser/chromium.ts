import { execFileSync } from "node:child_process";
import type { LaunchOptions } from "@playwright/test";

/** The Chromium on PATH, or the one that CHROMIUM names. Playwright's own download is never needed. */
export const CHROMIUM: LaunchOptions = {
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
};
