import type { PGlite } from "@electric-sql/pglite";

/** A file or folder in Emscripten's memory. */
interface MemoryNode {
  contents?: Uint8Array | Record<string, MemoryNode> | null;
}

/** All that Postgres reads once it has started. We use no extension but PL/pgSQL, no ICU collation and no zone but UTC. */
const NEEDED = /^(plpgsql\.so|UTC)$/;

/** PGlite holds its installation in memory, as views of one 6 MB buffer. This copies the little that we use, and frees it. */
export function shedBundle(engine: PGlite): void {
  const bundles = new Set<ArrayBuffer>();

  function visit(folder: Record<string, MemoryNode>): void {
    for (const [name, node] of Object.entries(folder)) {
      const { contents } = node;
      if (!(contents instanceof Uint8Array)) visit(contents ?? {});
      else if (contents.byteLength < contents.buffer.byteLength) {
        bundles.add(contents.buffer as ArrayBuffer);
        if (NEEDED.test(name)) node.contents = contents.slice();
        else removeFile(node);
      }
    }
  }

  const { FS } = engine.Module;
  const removeFile = (node: MemoryNode): void => FS.unlink(FS.getPath(node as never));
  visit({ "/": FS.lookupPath("/", {}).node as MemoryNode });
  // PGlite keeps a reference of its own, so the buffer has to be detached.
  structuredClone(null, { transfer: [...bundles] });
}
