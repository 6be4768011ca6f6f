import { join } from "node:path";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import type { CheckName } from "@torpor/core/proof/report";
import { asksOnlyFor, runPrompt, understandsPrompts } from "@torpor/core/proof/script";
import { minutes } from "@torpor/core/time";
import type { Instance, Message } from "@torpor/core/views";
import { events } from "@torpor/db/schema/events";
import type { ProofRow } from "@torpor/db/schema/proofs";
import { and, eq, gt, inArray } from "drizzle-orm";
import { decideApproval } from "../approvals/decide.ts";
import { listApprovals } from "../approvals/list.ts";
import type { Caller } from "../auth/caller.ts";
import { ApiError } from "../errors.ts";
import { getInstance } from "../instances/read.ts";
import { awaitEnd } from "../messages/read.ts";
import { sendMessage } from "../messages/send.ts";
import type { Plane } from "../plane.ts";

/** How long one step may take, a person's approval included. */
const STEP_MS = minutes(10);
const LOOK_EVERY_MS = 100;

/** The proof can't go on, and this check is why. */
export class Broke extends Error {
  readonly check: CheckName;

  constructor(check: CheckName, message: string) {
    super(message);
    this.check = check;
  }
}

/** The scratch instance, as a proof talks to it. */
export class Seat {
  #announced: string | null = null;

  constructor(
    readonly plane: Plane,
    readonly caller: Caller,
    readonly spec: AgentSpec,
    readonly address: string,
    readonly signal: AbortSignal,
    readonly note: (change: Partial<ProofRow>) => Promise<void>,
  ) {}

  get target(): { address: string; signal: AbortSignal; timeoutMs: number } {
    return { address: this.address, signal: this.signal, timeoutMs: STEP_MS };
  }

  show(): Promise<Instance> {
    return getInstance(this.plane, this.caller, this.target);
  }

  /** Does one step. If Torpor refuses or fails it, that fails `check`. */
  async step<Result>(check: CheckName, doing: string, work: () => Promise<Result>): Promise<Result> {
    await this.note({ doing });
    this.signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw new Broke(check, error.message);
    }
  }

  /** Sends a message and times its answer. `command` is the one thing that the agent is allowed to run for it. */
  async ask(check: CheckName, doing: string, text: string, command?: string): Promise<Message & { ms: number }> {
    const { plane, caller, target } = this;
    return this.step(check, doing, async () => {
      const began = performance.now();
      let message = await sendMessage(plane, caller, { ...target, payload: { text } });
      while (message.endedAt === null && performance.now() - began < STEP_MS) {
        message = await awaitEnd(plane, message.id, { ...target, timeoutMs: LOOK_EVERY_MS });
        this.signal.throwIfAborted();
        if (message.endedAt === null) await this.#seeToApprovals(command);
      }
      const ms = performance.now() - began;
      await this.#requireAnswer(check, message);
      return { ...message, ms };
    });
  }

  run(check: CheckName, doing: string, command: string): Promise<Message> {
    return this.ask(check, doing, runPrompt(command), command);
  }

  /** The summary of the first event of these types in a generation after `generation`, if there is one. */
  async noticeAfter(generation: number, ...types: string[]): Promise<string | null> {
    const [notice] = await this.plane.db
      .select()
      .from(events)
      .where(and(eq(events.address, this.address), inArray(events.type, types), gt(events.generation, generation)))
      .orderBy(events.id)
      .limit(1);
    return notice?.summary ?? null;
  }

  async #requireAnswer(check: CheckName, { status, error, waiting, generation }: Message): Promise<void> {
    if (status === "answered") return;
    const lost = await this.noticeAfter(0, "resume_failed");
    if (lost) throw new Broke("continuity", lost);
    const instance = await this.show();
    // A command may well reject a message that it doesn't understand, and that is a response too.
    const rejected = status === "failed" && instance.state === "active" && instance.generation === generation;
    if (rejected && !understandsPrompts(this.spec)) return;
    const neverStarted = generation === null && instance.reason === "start_failed";
    throw new Broke(
      neverStarted ? "readiness" : check,
      `Its message is ${status}: ${error ?? waiting ?? "no answer came"}`,
    );
  }

  async #seeToApprovals(command: string | undefined): Promise<void> {
    const [pending] = await listApprovals(this.plane, this.caller, { address: this.address });
    if (!pending) return;
    const { workspace } = await this.show();
    const folders = workspace === null ? [] : [workspace, join(workspace, this.spec.workingDir)];
    if (command !== undefined && asksOnlyFor(command, folders, pending)) {
      await decideApproval(this.plane, this.caller, {
        id: pending.id,
        decision: "allow",
        text: "The proof's own command",
      });
    } else if (pending.id !== this.#announced) {
      this.#announced = pending.id;
      await this.note({ doing: `It asks for "${pending.title}". Decide with: torpor approve ${pending.id}` });
    }
  }
}
