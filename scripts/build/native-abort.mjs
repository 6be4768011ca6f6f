// Stands in for the abort-controller polyfill. node-fetch knows a signal by its class's name, which bundling changes.
export const { AbortController, AbortSignal } = globalThis;
