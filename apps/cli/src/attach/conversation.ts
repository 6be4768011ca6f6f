import type { Client } from "@torpor/client/router";
import { safeText } from "@torpor/core/safe-text";
import type { Approval } from "@torpor/core/views";
import { asFailure, EXIT, type ExitStatus } from "../failure.ts";
import { note, printJson, printVerbatim, write } from "../output/print.ts";

const DECISION = /^\/(allow|deny|answer)(?:\s+(.*))?$/;

/** What a chat sends and shows: messages, their live text and answers, and approvals. */
export class Conversation {
  onAnswer: () => void = () => {};
  answered: Promise<void> = Promise.resolve();
  /** The exit status for the first line that was refused or not answered. */
  failure: ExitStatus | undefined;
  #waiting = 0;
  /** The live text since the last answer. */
  #live = "";
  #lastAnswered: string | null = null;
  #approvals: Approval[] = [];

  constructor(
    private readonly api: Client,
    private readonly address: string,
    private readonly json: boolean,
  ) {}

  get isWaiting(): boolean {
    return this.#waiting > 0;
  }

  async say(line: string): Promise<void> {
    const [, decision, text] = DECISION.exec(line.trim()) ?? [];
    if (decision === "allow" || decision === "deny" || decision === "answer") {
      // Only one that has been shown, so that nobody approves what they haven't read.
      const [oldest] = this.#approvals;
      if (!oldest) return note("Nothing waits for a decision.");
      await this.api.approvals.decide.mutate({ id: oldest.id, decision, text });
      return this.showApprovals();
    }
    const { id } = await this.api.messages.send.mutate({ address: this.address, payload: { text: line } });
    this.#waiting++;
    this.answered = this.answered.then(() => this.#showAnswer(id));
  }

  readonly complain = (error: unknown): void => {
    const { message, status } = asFailure(error);
    note(`error: ${message}`);
    this.failure ??= status;
  };

  async interrupt(): Promise<void> {
    await this.api.instances.interrupt.mutate({ address: this.address });
  }

  show({ messageId, text }: { messageId: string | null; text: string }): void {
    // Live text travels apart from the answer, and may come after it.
    if (this.json || !process.stdout.isTTY || (messageId !== null && messageId === this.#lastAnswered)) return;
    this.#live += text;
    write(safeText(text));
  }

  async showApprovals(): Promise<void> {
    const pending = await this.api.approvals.list.query({ address: this.address });
    const [oldest] = pending.sort((one, other) => one.createdAt.localeCompare(other.createdAt));
    if (oldest && oldest.id !== this.#approvals[0]?.id) {
      const how = oldest.kind === "question" ? "/answer TEXT or /deny" : "/allow or /deny [REASON]";
      const options = oldest.options.map((option) => `  - ${option}`);
      note(["", `? ${oldest.title}`, oldest.detail ?? [], ...options, `Reply with ${how}.`].flat().join("\n"));
    }
    this.#approvals = pending;
  }

  async #showAnswer(id: string): Promise<void> {
    try {
      const message = await this.api.messages.wait.query({ id });
      const { output, status, error } = message;
      this.#lastAnswered = id;
      if (this.#live !== "" && !this.#live.endsWith("\n")) write("\n");
      if (this.json) printJson(message, 0);
      else if (output && !this.#live.trimEnd().endsWith(output.trim())) printVerbatim(output);
      if (status !== "answered") {
        note(`(${status}${error ? `: ${error}` : ""})`);
        this.failure ??= EXIT.failed;
      }
    } catch (error) {
      this.complain(error);
    }
    this.#live = "";
    this.#waiting--;
    this.onAnswer();
  }
}
