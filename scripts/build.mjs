// Bundles the product into dist/. With --no-web it leaves out the dashboard, which takes most of the time.
import { bundle } from "./build/bundle.mjs";
import { buildDashboard } from "./build/dashboard.mjs";

await bundle();
if (!process.argv.includes("--no-web")) buildDashboard();
