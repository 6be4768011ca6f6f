import { fork } from "node:child_process";
import { once } from "node:events";
import { createPostgres } from "../../e2e/rig/database.ts";
import { afterwards } from "../kit/cleanup.ts";
import { requirePostgres } from "../kit/postgres.ts";
import { type Post, webhook } from "../kit/webhook.ts";

/** Not a product but a floor, on a database of its own in the same Postgres. Its agent runs `onRequest` for each message. */
export async function startBareServer(onRequest: string): Promise<Post> {
  await requirePostgres();
  const { url, drop } = await createPostgres();
  afterwards(drop);
  const options = JSON.stringify({ url, script: `while read -r request; do ${onRequest}; done` });
  const server = fork(new URL("bare-server.mjs", import.meta.url), [options], { execArgv: [] });
  afterwards(() => server.kill("SIGKILL") && once(server, "exit"));
  const [port] = await once(server, "message");
  return webhook({ url: `http://127.0.0.1:${port}`, token: "none" });
}
