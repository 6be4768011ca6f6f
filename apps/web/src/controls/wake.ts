import { api } from "../live/connection.ts";
import { forEachInstance } from "./each.ts";

export const wake = (addresses: readonly string[]): Promise<boolean> =>
  forEachInstance("wake", addresses, (address) => api.instances.wake.mutate({ address }));
