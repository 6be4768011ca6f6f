import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Endpoint } from "@torpor/client/endpoint";
import { lockOwner } from "@torpor/host/home/lock";
import { findEndpoint, isInsideRun } from "../connect.ts";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";

/** Uses the server that is running, or else opens this home's database for just this call. */
export async function withServer<T>(
  { mayCreate }: { mayCreate: boolean },
  use: (endpoint: Endpoint) => Promise<T>,
): Promise<T> {
  const home = torporHome();
  const { TORPOR_URL, TORPOR_TOKEN, TORPOR_DATABASE_URL } = process.env;
  if (TORPOR_URL || TORPOR_TOKEN || isInsideRun() || (await lockOwner(home, "server"))) return use(findEndpoint());

  if (!mayCreate && !TORPOR_DATABASE_URL && !existsSync(join(home, "database"))) {
    throw new Failure(EXIT.badInput, `${home} has no database. Set TORPOR_HOME, or TORPOR_DATABASE_URL.`);
  }
  const { serve } = await import("../daemons/server.ts");
  const server = await serve({ port: 0, logLevel: "error", dormant: true });
  return use(server).finally(server.close);
}
