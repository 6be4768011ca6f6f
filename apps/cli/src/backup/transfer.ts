import {
  createReadStream,
  createWriteStream,
  existsSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import type { IncomingMessage } from "node:http";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { readJson, refusalOf, request } from "@torpor/client/request";
import { atExit } from "../at-exit.ts";
import { giveUpAfter } from "../connect.ts";
import type { WaitOptions } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { formatBytes, plural } from "../output/format.ts";
import { printResult } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";
import { withServer } from "./with-server.ts";

/** A backup holds every message, so only its owner may read it. It replaces an older one only once it is whole. */
export async function exportTo(given: string, options: WaitOptions): Promise<void> {
  // The rename must replace what a link points to, and never the link, which may be /dev/stdout.
  const file = existsSync(given) ? openFile(given, () => realpathSync(given)) : resolve(given);
  const draft = `${file}.${process.pid}.partial`;
  const fd = openFile(file, () => openSync(draft, "wx", 0o600));
  atExit(() => rmSync(draft, { force: true }));
  giveUpAfter(options);

  const exporting = withServer({ mayCreate: false }, async (endpoint) => {
    const response = await accepted(request(endpoint, "/api/backup"));
    await pipeline(response, createWriteStream("", { fd, flush: true }));
  });
  await withProgress("Exporting", exporting);
  renameSync(draft, file);
  const { size: bytes } = statSync(file);
  await printResult(options, { file, bytes }, () => `Exported ${formatBytes(bytes)} to ${file}`);
}

export async function importFrom(given: string, options: WaitOptions & { force?: boolean }): Promise<void> {
  const file = resolve(given);
  const body = createReadStream("", { fd: openFile(file, () => openSync(file, "r")) });
  giveUpAfter(options);

  const importing = withServer({ mayCreate: true }, async (endpoint) => {
    const path = `/api/backup${options.force ? "?force=1" : ""}`;
    return (await readJson(await accepted(request(endpoint, path, { method: "PUT", body })))) as { rows: number };
  });
  const result = await withProgress("Importing", importing).finally(() => body.destroy());
  await printResult(options, result, ({ rows }) => `Imported ${plural(rows, "row")} from ${file}`);
}

async function accepted(sent: Promise<IncomingMessage>): Promise<IncomingMessage> {
  const response = await sent;
  if (response.statusCode === 200) return response;
  const refusal = refusalOf(response, await readJson(response));
  // An upload that was refused early would otherwise hold the connection open.
  response.socket?.destroy();
  throw refusal;
}

function openFile<T>(file: string, open: () => T): T {
  try {
    if (existsSync(file) && !statSync(file).isFile()) throw new Error("it is not a regular file.");
    return open();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Failure(EXIT.badInput, `Can't use ${file}: ${code === "ENOENT" ? "no such file or folder." : message}`);
  }
}
