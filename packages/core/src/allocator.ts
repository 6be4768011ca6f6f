/**
 * The environment that a daemon is started with; `bin/torpor.js` sets it too. This is glibc's default, but naming it
 * keeps it fixed. Otherwise the first big buffer that is freed raises it, and some 17 MB are then never given back.
 */
export const ALLOCATOR_ENV: Record<string, string> = { MALLOC_MMAP_THRESHOLD_: "131072" };
