import { KiB } from "@torpor/core/limits";

const M_MMAP_THRESHOLD = -3;
const M_ARENA_MAX = -8;

/** Sets glibc's allocator up for a long life. The environment could too, but Node 20 has no exec to set one's own. */
export function tuneAllocator(): void {
  const set = fromGlibc("int mallopt(int, int)");
  // This is the default, but naming it keeps it fixed. Otherwise the first big buffer that is freed raises it.
  set?.(M_MMAP_THRESHOLD, 128 * KiB);
  // Each thread would get a heap of its own, whose end is never trimmed.
  set?.(M_ARENA_MAX, 1);
}

/** Returns the way to give the system back every page that holds nothing. */
export function allocatorTrim(): () => void {
  const trim = fromGlibc("int malloc_trim(size_t)");
  return () => trim?.(0);
}

function fromGlibc(prototype: string): ((...args: number[]) => number) | null {
  if (process.platform !== "linux") return null;
  try {
    const require = process.getBuiltinModule("node:module").createRequire(import.meta.filename);
    return (require("koffi") as typeof import("koffi")).load("libc.so.6").func(prototype);
  } catch {
    // musl has neither function, and needs neither.
    return null;
  }
}
