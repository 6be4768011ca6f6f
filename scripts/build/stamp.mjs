import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./checkout.mjs";

const GENERATED = /^(node_modules|out|\.next|next-env\.d\.ts)$|\.test\.ts$|\.tsbuildinfo$/;

/** A step of the build that knows whether its inputs have changed since it last ran. Paths are within the checkout. */
export function step({ inputs, stamp, run }) {
  const path = join(root, stamp);
  const force = async () => {
    const digest = digestOf(inputs);
    await run();
    writeFileSync(path, digest);
  };
  const isCurrent = () => existsSync(path) && readFileSync(path, "utf8") === digestOf(inputs);
  return {
    force,
    ifChanged: () => (isCurrent() ? undefined : force()),
    markDone: () => writeFileSync(path, digestOf(inputs)),
  };
}

/** Of contents, since a checkout or a copy changes the times. */
function digestOf(inputs) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesIn)) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

function filesIn(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path];
  const names = readdirSync(join(root, path)).filter((name) => !GENERATED.test(name));
  return names.sort().flatMap((name) => filesIn(join(path, name)));
}
