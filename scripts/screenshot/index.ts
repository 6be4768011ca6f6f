// Makes the README's picture from a running fleet: npm run build && npm run screenshot
// Given a folder, it also puts every page there in light, in dark and at phone width, to be looked over.
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { CHROMIUM } from "../../e2e/browser/chromium.ts";
import { signIn } from "../../e2e/browser/fixtures.ts";
import { Rig } from "../../e2e/rig/rig.ts";
import { runFleet } from "./fleet.ts";
import { show, tour } from "./tour.ts";

const PICTURE = fileURLToPath(new URL("../../docs/images/fleet.png", import.meta.url));

const rig = await Rig.create({ database: "fresh" });
const browser = await chromium.launch(CHROMIUM);
try {
  await runFleet(rig);
  const page = await browser.newPage({
    baseURL: rig.url,
    viewport: { width: 1360, height: 970 },
    deviceScaleFactor: 2,
  });
  await signIn(page, rig);
  await show(page, "/?sort=-pss");
  await page.screenshot({ path: PICTURE });
  if (process.argv[2]) await tour(page, rig, process.argv[2]);
} finally {
  await browser.close();
  await rig.stop();
}
