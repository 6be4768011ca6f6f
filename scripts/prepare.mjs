// npm runs this before it packs the package, which an install from git does too, and after a plain install.
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./build/checkout.mjs";
import { dependencies } from "./build/steps.mjs";

const { npm_command: command, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
const fromGit = Boolean(process.env._PACOTE_NO_PREPARE_);

if (!fromGit && isGlobal !== "true" && (command === "ci" || command === "install")) {
  // An install in a checkout needs no build, and `npm start` need not install again.
  dependencies.markDone();
} else {
  const folder = fromGit && isGlobal === "true" && join(prefix, "lib/node_modules/torpor");
  // At once, because the first install may still be writing through the link.
  const restored = folder && restorePackageFolder(folder);
  run(process.execPath, ["scripts/build.mjs", "--if-changed"]);
  if (restored) copyDependencies(root, folder);
}

/**
 * To prepare a git clone npm runs a second install inside it, and leaks --global into that. The second install
 * then replaces the folder that the first has begun to fill with a link to the clone, which is about to be deleted.
 */
function restorePackageFolder(folder) {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  if (realpathSync(folder) !== realpathSync(root)) return false;
  unlinkSync(folder);
  mkdirSync(folder, { recursive: true });
  return true;
}

/** The first install had put these in the folder, and believes that they are still there. */
function copyDependencies(dependent, folder) {
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(dependent, "package.json"), "utf8"));
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    const source = join(root, "node_modules", name);
    // Another platform's binary.
    if (!existsSync(source)) continue;
    cpSync(source, join(folder, "node_modules", name), { recursive: true });
    copyDependencies(source, folder);
  }
}
