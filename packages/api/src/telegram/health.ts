import { type Plane, perPlane } from "../plane.ts";

export interface Trouble {
  message: string;
  fix: string;
}

/** Why this server's last poll failed. It is apart from the poller so that `doctor` doesn't load grammY. */
export const pollHealthOf: (plane: Plane) => { trouble: Trouble | null } = perPlane(() => ({ trouble: null }));
