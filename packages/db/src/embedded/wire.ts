import { Duplex } from "node:stream";
import type { PGlite } from "@electric-sql/pglite";
import { hasCrashed, markCrashed } from "./crash.ts";

const TERMINATE = "X".charCodeAt(0);
const ERROR = "E".charCodeAt(0);

/**
 * A socket to the engine, so that the same driver serves both kinds of database, with prepared statements.
 * If Postgres crashes, as it does when its log can't be written, the socket closes as a server's would.
 */
export function wireTo(engine: PGlite, onCrash: () => void): Duplex {
  let partial: Buffer = Buffer.alloc(0);

  function answer(chunk: Buffer, done: () => void): void {
    partial = partial.length > 0 ? Buffer.concat([partial, chunk]) : chunk;
    const replies: Buffer[] = [];
    let open = true;
    // One message at a time, because PGlite swallows a crash and would go on to run the rest.
    for (let size = sizeOfFirst(partial); open && size <= partial.length; size = sizeOfFirst(partial)) {
      const reply = execute(engine, partial.subarray(0, size));
      const crashed = hasCrashed(engine);
      // PGlite ends any reply with "ready", which without an error would pass for success.
      if (!crashed || reply[0] === ERROR) replies.push(reply);
      if (crashed) onCrash();
      open = !crashed && partial[0] !== TERMINATE;
      partial = partial.subarray(size);
    }
    wire.push(Buffer.concat(replies));
    if (open) done();
    else wire.destroy();
  }

  const wire = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, done) {
      // Not at once: what is ready for other sockets leaves first, and a loop of queries can't keep them waiting.
      setImmediate(answer, chunk, done);
    },
    final(done) {
      done();
      wire.destroy();
    },
  });
  return wire;
}

/** A message is a type byte and a length that counts itself. The first of a connection has no type. */
function sizeOfFirst(bytes: Buffer): number {
  if (bytes.length < 5) return Infinity;
  return bytes[0] === 0 ? bytes.readInt32BE(0) : 1 + bytes.readInt32BE(1);
}

function execute(engine: PGlite, message: Buffer): Buffer {
  const parts: Buffer[] = [];
  // It runs to the end before it returns. What it hands over is a view of the engine's memory.
  engine
    .execProtocolRawStream(message, { syncToFs: false, onRawData: (part) => parts.push(Buffer.from(part)) })
    .catch(() => markCrashed(engine));
  return Buffer.concat(parts);
}
