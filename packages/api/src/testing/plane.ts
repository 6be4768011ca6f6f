import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Role } from "@torpor/core/access/roles";
import { createTestDatabase } from "@torpor/db/testing";
import type { Caller, PersonCaller } from "../auth/caller.ts";
import type { Plane } from "../plane.ts";
import { appRouter } from "../router.ts";
import { createLog } from "../server/log.ts";
import { openPlane } from "../server/open-plane.ts";

export interface TestPlane {
  plane: Plane;
  /** `plane.now()` stands still until a test moves it. */
  clock: { now: number; advance(ms: number): void };
  /** The procedures, as an admin or as `caller`, with no server in between. */
  api(caller?: Caller, signal?: AbortSignal): ReturnType<typeof appRouter.createCaller>;
  close(): Promise<void>;
}

export function person(role: Role, name: string = role): PersonCaller {
  return { kind: "person", role, tokenId: name, actor: name, source: "cli" };
}

/** A plane on a fresh database: Postgres if TORPOR_TEST_DATABASE_URL is set, and otherwise embedded. Share one in a file. */
export async function createTestPlane(): Promise<TestPlane> {
  const home = await mkdtemp(join(tmpdir(), "torpor-"));
  const database = await createTestDatabase(home);
  const clock = {
    now: Date.now(),
    advance(ms: number) {
      clock.now += ms;
    },
  };
  const log = createLog("error");
  const { plane, close } = await openPlane({ home, databaseUrl: database.url, log, now: () => clock.now });
  return {
    plane,
    clock,
    api: (caller = person("admin"), signal) =>
      appRouter.createCaller({ plane, caller, server: { url: "http://127.0.0.1", stop() {} } }, { signal }),
    async close() {
      await close();
      await database.drop();
      await rm(home, { recursive: true, force: true });
    },
  };
}
