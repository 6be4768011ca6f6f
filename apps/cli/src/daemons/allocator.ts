import { createRequire } from "node:module";
import { KiB } from "@torpor/core/limits";

const M_MMAP_THRESHOLD = -3;
const M_ARENA_MAX = -8;

/**
 * Sets glibc's allocator up for a long life, and returns the way to make it give back every page that holds nothing.
 * Its only other control is the environment, and a daemon can't set its own: Node 20 has no exec.
 */
export function tuneAllocator(): (() => void) | null {
  if (process.platform !== "linux") return null;
  try {
    const koffi: typeof import("koffi") = createRequire(import.meta.url)("koffi");
    const libc = koffi.load("libc.so.6");
    const [set, trim] = [libc.func("int mallopt(int, int)"), libc.func("int malloc_trim(size_t)")];
    // This is the default, but naming it keeps it fixed. Otherwise the first big buffer that is freed raises it.
    set(M_MMAP_THRESHOLD, 128 * KiB);
    // Each thread would get a heap of its own, whose end is never trimmed.
    set(M_ARENA_MAX, 1);
    return () => trim(0);
  } catch {
    // musl has neither function, and needs neither.
    return null;
  }
}
