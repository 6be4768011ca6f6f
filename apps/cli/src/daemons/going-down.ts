import { join } from "node:path";

/** `down` keeps this file while it works, so that `up` doesn't replace the agentd that it has just stopped. */
export const goingDownFile = (home: string): string => join(home, "going-down");
