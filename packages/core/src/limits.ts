export const KiB: number = 1024;
export const MiB: number = 1024 * KiB;
export const GiB: number = 1024 * MiB;

export const MAX_PAYLOAD_BYTES: number = MiB;
export const MAX_PAYLOAD_DEPTH: number = 64;
export const MAX_MANIFEST_BYTES: number = 256 * KiB;
/** An answer, or one line from an agent. */
export const MAX_OUTPUT_BYTES: number = 64 * MiB;
