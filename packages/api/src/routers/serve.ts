import type { Caller } from "../auth/caller.ts";
import type { Plane } from "../plane.ts";

interface Call<Input> {
  ctx: { plane: Plane; caller: Caller };
  input: Input | undefined;
  signal: AbortSignal | undefined;
}

/** Makes a service a procedure's resolver. Its input gains the `signal` that aborts when the caller goes away. */
export function serve<Input, Output>(
  service: (plane: Plane, caller: Caller, input: Input) => Output,
): (call: Call<Input>) => Output {
  return ({ ctx, input, signal }) => service(ctx.plane, ctx.caller, { ...input, signal } as Input);
}
