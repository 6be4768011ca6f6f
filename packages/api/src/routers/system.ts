import type { TRPCRouterRecord } from "@trpc/server";
import { createSignInLink } from "../auth/sign-in.ts";
import { examine } from "../doctor/examine.ts";
import { reloadConfig } from "../sources/config.ts";
import { adminProcedure, viewerProcedure } from "../trpc.ts";

export const systemRouter = {
  /** The URL at which others reach this server. */
  info: viewerProcedure.query(({ ctx }) => ({ url: ctx.server.url })),
  signInLink: viewerProcedure.mutation(({ ctx }) => createSignInLink(ctx.plane, ctx.caller.tokenId, ctx.server.url)),
  /** Reads this server's config.toml again. Manifests are read by the CLI, on the machine that has them. */
  reload: adminProcedure.mutation(async ({ ctx }) => ({ warnings: await reloadConfig(ctx.plane) })),
  doctor: adminProcedure.query(({ ctx }) => examine(ctx.plane)),
  stop: adminProcedure.mutation(({ ctx }) => {
    ctx.server.stop();
    return { pid: process.pid };
  }),
} satisfies TRPCRouterRecord;
