import type { IncomingMessage } from "node:http";
import { type ApiError, badRequest } from "../errors.ts";

const UTF8 = new TextDecoder();

/** The body as text. Past `limit` it rejects at once, and the rest is discarded so that the sender can read why. */
export function readBody(request: IncomingMessage, limit: number, refusal: () => ApiError): Promise<string> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > limit) return reject(refusal());
    if (request.destroyed) return reject(badRequest("The request was cut short."));
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) reject(refusal());
    });
    request.on("error", () => reject(badRequest("The request was cut short.")));
    request.on("end", () => resolve(UTF8.decode(Buffer.concat(chunks))));
  });
}
