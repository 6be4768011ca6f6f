import type { PGlite } from "@electric-sql/pglite";

/** A file or folder in Emscripten's memory. */
interface MemoryNode {
  contents?: Uint8Array | Record<string, MemoryNode> | null;
}

/** What only initdb and extensions read. PL/pgSQL stays, for migrations. */
const UNNEEDED = /^pgxs$|(?<!^plpgsql)\.so$|\.(bki|sql)$/;

/** PGlite holds its installation in memory, as views of one 6 MB buffer. This copies the third that we use, and frees it. */
export function shedBundle(engine: PGlite): void {
  const bundles = new Set<ArrayBuffer>();

  function visit(node: MemoryNode): void {
    const { contents } = node;
    if (contents instanceof Uint8Array) {
      if (contents.byteOffset > 0) bundles.add(contents.buffer as ArrayBuffer);
      node.contents = contents.slice();
    } else if (contents) {
      for (const [name, child] of Object.entries(contents)) if (!UNNEEDED.test(name)) visit(child);
    }
  }

  visit(engine.Module.FS.lookupPath("/", {}).node as MemoryNode);
  // PGlite keeps a reference of its own, so the buffer has to be detached.
  structuredClone(null, { transfer: [...bundles] });
}
