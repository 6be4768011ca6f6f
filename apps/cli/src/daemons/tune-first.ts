import { tuneAllocator } from "./allocator.ts";

// This can't wait for the command line to be parsed: by then V8's threads have each taken a heap.
if (["up", "server", "agentd"].includes(process.argv[2] ?? "")) tuneAllocator();
