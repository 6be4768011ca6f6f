import { fileURLToPath } from "node:url";
import * as z from "zod";
import type { Frame, Step } from "../harness/step.ts";

const EXTENSION = fileURLToPath(new URL("./traits-extension.mjs", import.meta.url));

const traits = z
  .object({
    version: z.string(),
    auth: z.string(),
    mcpServers: z.array(z.object({ name: z.string(), status: z.string() })),
  })
  .partial();

/** OMP refuses any other extension beside a trusted one. */
export function traitsArguments(args: string[]): string[] {
  return args.some((arg) => arg.startsWith("--trusted-extension")) ? [] : ["--extension", EXTENSION];
}

/** Reports what `traits-extension.mjs` says, if the frame is from it. */
export function readTraits<State>(step: Step<State>, { statusKey, statusText }: Frame): void {
  if (statusKey === "torpor-traits") step.report({ type: "traits", traits: traits.parse(JSON.parse(`${statusText}`)) });
}
