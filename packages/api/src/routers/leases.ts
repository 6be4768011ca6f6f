import type { TRPCRouterRecord } from "@trpc/server";
import { openOrAllInput } from "../instances/find.ts";
import { listLeases } from "../leases/read.ts";
import { releaseLease, releaseLeaseInput } from "../leases/release.ts";
import { extendLease, extendLeaseInput, takeLease, takeLeaseInput } from "../leases/take.ts";
import { procedureFor } from "../trpc.ts";
import { serve } from "./serve.ts";

const holder = procedureFor("operator", "run");

export const leasesRouter = {
  take: holder.input(takeLeaseInput).mutation(serve(takeLease)),
  extend: holder.input(extendLeaseInput).mutation(serve(extendLease)),
  release: holder.input(releaseLeaseInput).mutation(serve(releaseLease)),
  list: procedureFor("viewer", "run").input(openOrAllInput.optional()).query(serve(listLeases)),
} satisfies TRPCRouterRecord;
