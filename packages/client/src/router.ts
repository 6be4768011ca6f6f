import type { AppRouter } from "@torpor/api/router";
import type { TRPCClient, TRPCClientError } from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";

export type { AppRouter };
export type Client = TRPCClient<AppRouter>;
export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

/** `data` is set when the server refused, and missing when it wasn't reached: then `cause` says why. */
export type ClientError = TRPCClientError<AppRouter>;
