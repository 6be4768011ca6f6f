import type { DriverReport } from "@torpor/core/lifecycle/driver";
import * as z from "zod";
import type { Translation } from "../driver.ts";

const LOGGED_CHARS = 500;

/** Gathers what one frame or command leads to. The state it began with is never changed. */
export class Step<State> {
  state: State;
  readonly #send: string[] = [];
  readonly #reports: DriverReport[] = [];
  #progress: string | undefined;
  #log: string | undefined;

  constructor(state: State) {
    this.state = state;
  }

  set(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
  }

  send(frame: object): void {
    // A strict parser, such as Codex's, drops a line with a lone surrogate and never answers it.
    this.#send.push(
      JSON.stringify(frame, (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value)),
    );
  }

  report(...reports: DriverReport[]): void {
    this.#reports.push(...reports);
  }

  show(text: string): void {
    this.#progress = (this.#progress ?? "") + text;
  }

  log(line: string): void {
    this.#log = line;
  }

  done(): Translation<State> {
    return {
      state: this.state,
      ...(this.#send.length > 0 && { send: this.#send }),
      ...(this.#reports.length > 0 && { reports: this.#reports }),
      ...(this.#progress !== undefined && { progress: this.#progress }),
      ...(this.#log !== undefined && { log: this.#log }),
    };
  }
}

export type Frame = Record<string, unknown>;

/** Turns a handler that works on a `Step` into a pure function of the state. */
export function stepping<State, Input>(
  handle: (step: Step<State>, input: Input) => void,
): (state: State, input: Input) => Translation<State> {
  return (state, input) => {
    const step = new Step(state);
    handle(step, input);
    return step.done();
  };
}

/** A driver's `read`, for a harness that prints a JSON object a line. A frame that fails its schema has no effect. */
export function readingFrames<State>(
  handle: (step: Step<State>, frame: Frame) => void,
): (state: State, line: string) => Translation<State> {
  const translate = stepping(handle);
  return (state, line) => {
    const dropped = (why: string) => ({
      state,
      log: `dropped a line of stdout (${why}): ${line.slice(0, LOGGED_CHARS)}`,
    });
    if (!line.trimStart().startsWith("{")) return line.trim() === "" ? { state } : dropped("not a JSON object");
    try {
      return translate(state, JSON.parse(line));
    } catch (error) {
      if (error instanceof z.ZodError) return dropped(`unexpected ${error.issues[0]?.path.join(".")}`);
      if (error instanceof SyntaxError || error instanceof RangeError) return dropped(error.message);
      throw error;
    }
  };
}
