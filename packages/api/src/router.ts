import { agentsRouter } from "./routers/agents.ts";
import { approvalsRouter } from "./routers/approvals.ts";
import { eventsRouter } from "./routers/events.ts";
import { fleetRouter } from "./routers/fleet.ts";
import { hostsRouter } from "./routers/hosts.ts";
import { instancesRouter } from "./routers/instances.ts";
import { leasesRouter } from "./routers/leases.ts";
import { linkRouter } from "./routers/link.ts";
import { messagesRouter } from "./routers/messages.ts";
import { proofsRouter } from "./routers/proofs.ts";
import { receiptsRouter } from "./routers/receipts.ts";
import { rolloutsRouter } from "./routers/rollouts.ts";
import { schedulesRouter } from "./routers/schedules.ts";
import { streamsRouter } from "./routers/streams.ts";
import { systemRouter } from "./routers/system.ts";
import { tokensRouter } from "./routers/tokens.ts";
import { router } from "./trpc.ts";

export const appRouter = router({
  agents: agentsRouter,
  approvals: approvalsRouter,
  events: eventsRouter,
  fleet: fleetRouter,
  hosts: hostsRouter,
  instances: instancesRouter,
  leases: leasesRouter,
  link: linkRouter,
  messages: messagesRouter,
  proofs: proofsRouter,
  receipts: receiptsRouter,
  rollouts: rolloutsRouter,
  schedules: schedulesRouter,
  streams: streamsRouter,
  system: systemRouter,
  tokens: tokensRouter,
});

export type AppRouter = typeof appRouter;
