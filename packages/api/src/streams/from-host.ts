import type { Stream } from "@torpor/core/link/frames";
import { refused } from "../errors.ts";
import type { Plane } from "../plane.ts";
import { pipe } from "./pipe.ts";

/** The first item names the stream, for `streams.input`. */
export type StreamItem = { type: "open"; id: string; text: "" } | { type: "data"; text: string };

export function fromHost(plane: Plane, host: string, stream: Stream, signal?: AbortSignal): AsyncGenerator<StreamItem> {
  return pipe<StreamItem>((inlet) => {
    const opened = plane.links.open(host, stream, {
      data: (text) => inlet.push({ type: "data", text }),
      closed: (error) => inlet.end(error === null ? null : refused(error)),
    });
    inlet.push({ type: "open", id: opened.id, text: "" });
    return () => opened.close();
  }, signal);
}
