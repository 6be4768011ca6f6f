import { spawn } from "node:child_process";
import { join } from "node:path";
import { root } from "./checkout.mjs";

const quote = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Starts `torpor up` with its state in the checkout's .torpor folder, and says what to try once it serves. */
export function serveCheckout(args) {
  const home = process.env.TORPOR_HOME || join(root, ".torpor");
  const bin = join(root, "bin/torpor.js");
  const up = spawn(bin, ["up", "--apply", join(root, "examples"), ...args], {
    env: { ...process.env, TORPOR_HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  up.stdout.setEncoding("utf8").on("data", (text) => {
    process.stdout.write(text);
    if (!text.includes("Sign in")) return;
    console.log(`
In another terminal, wake an agent, and watch it go cold 20 seconds later:

  export TORPOR_HOME=${quote(home)}
  ${quote(bin)} send librarian "when is it safe to suspend"
  ${quote(bin)} ls
`);
  });
  return up;
}
