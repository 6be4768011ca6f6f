import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { join } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { exportBackup } from "../backup/export.ts";
import { importBackup, refuseUnlessEmpty } from "../backup/import.ts";
import type { Plane } from "../plane.ts";
import type { Route } from "./exchange.ts";
import { respondJson } from "./respond.ts";

export const backupRoutes: Route[] = [
  {
    method: "GET",
    path: "/api/backup",
    access: ["admin"],
    handle: ({ plane, response }) =>
      withSpool(plane, async (file) => {
        await exportBackup(plane, appendTo(file));
        const { size } = await file.stat();
        response.writeHead(200, {
          "content-type": "application/x-ndjson",
          "content-length": size,
          "cache-control": "no-store",
        });
        await pipeline(file.createReadStream({ start: 0 }), response);
      }),
  },
  {
    method: "PUT",
    path: "/api/backup",
    access: ["admin"],
    async handle({ plane, request, response, url }, caller) {
      const force = url.searchParams.get("force") === "1";
      if (!force) await refuseUnlessEmpty(plane.db);
      await withSpool(plane, async (file) => {
        await pipeline(request, appendTo(file));
        respondJson(
          response,
          200,
          await importBackup(plane, caller, { from: file.createReadStream({ start: 0 }), force }),
        );
      });
    },
  },
];

/** A backup passes through a file, so that a slow client holds no transaction open. It has no name, so none is left behind. */
async function withSpool(plane: Plane, use: (file: FileHandle) => Promise<void>): Promise<void> {
  const path = join(plane.home, `backup-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  try {
    await unlink(path);
    await use(file);
  } finally {
    await file.close();
  }
}

/** Unlike the handle's own stream, this leaves the file open for reading. */
function appendTo(file: FileHandle): Writable {
  return new Writable({
    highWaterMark: 1 << 20,
    writev: (chunks, done) =>
      void file.appendFile(Buffer.concat(chunks.map(({ chunk }) => chunk))).then(() => done(), done),
  });
}
