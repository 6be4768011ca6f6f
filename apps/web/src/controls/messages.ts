import { act } from "../live/act.ts";
import { api } from "../live/connection.ts";

export const retryMessage = (id: string): Promise<boolean> =>
  act("Could not send the message again", () => api.messages.retry.mutate({ id }));

export const cancelMessage = (id: string): Promise<boolean> =>
  act("Could not cancel the message", () => api.messages.cancel.mutate({ id }));
