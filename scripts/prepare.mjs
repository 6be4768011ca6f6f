// npm runs this before it packs the package, which an install from git does too, and after a plain install.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./build/checkout.mjs";
import { dependencies } from "./build/steps.mjs";

const { npm_command: command, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
const fromGit = Boolean(process.env._PACOTE_NO_PREPARE_);

if (!fromGit && isGlobal !== "true" && (command === "ci" || command === "install")) {
  // An install in a checkout needs no build, and `npm start` need not install again.
  dependencies.markDone();
} else {
  run(process.execPath, ["scripts/build.mjs", "--if-changed"]);
  if (fromGit && isGlobal === "true") restorePackageFolder(join(prefix, "lib/node_modules/torpor"));
}

/**
 * To prepare a git clone npm runs a second install inside it, and leaks --global into that. The second install
 * then replaces the folder that the first has begun to fill with a link to the clone, which is about to be deleted.
 */
function restorePackageFolder(folder) {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(folder) !== realpathSync(root)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
