// Builds the product into dist/.
//   --no-web       leaves out the dashboard, which takes most of the time
//   --if-changed   installs first, and skips whatever is up to date
import { parseArgs } from "node:util";
import { dashboard, dependencies, program } from "./build/steps.mjs";

const { values } = parseArgs({ options: { "no-web": { type: "boolean" }, "if-changed": { type: "boolean" } } });

if (values["if-changed"]) await dependencies.ifChanged();
for (const step of values["no-web"] ? [program] : [program, dashboard]) {
  await (values["if-changed"] ? step.ifChanged() : step.force());
}
