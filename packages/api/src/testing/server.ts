import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTestDatabase } from "@torpor/db/testing";
import { type RunningServer, type ServerOptions, startServer } from "../server/start.ts";

export interface TestServer extends RunningServer {
  /** What starts it again, or starts another server on the same Postgres. */
  options: ServerOptions;
}

/** A whole server in this process, on a fresh database and a free port. `close` removes all that it made. */
export async function startTestServer(overrides: Partial<ServerOptions> = {}): Promise<TestServer> {
  const home = await mkdtemp(join(tmpdir(), "torpor-"));
  const database = overrides.databaseUrl ? null : await createTestDatabase(home);
  const options = { home, port: 0, databaseUrl: database?.url, logLevel: "error", ...overrides };
  const server = await startServer(options);
  return {
    ...server,
    options,
    async close() {
      await server.close();
      await database?.drop();
      await rm(home, { recursive: true, force: true });
    },
  };
}
