import type { DriverCommand, DriverReport } from "../lifecycle/driver.ts";
import type { Launch, Observation } from "../lifecycle/effects.ts";
import type { Mail } from "../lifecycle/words.ts";
import type { Stage } from "./stage.ts";

/** A run's processes, with their driver. They outlive the simulated agentd, as real ones do. */
export class Process {
  readonly address: string;
  readonly generation: number;
  readonly launch: Launch;
  /** Written, and not yet read by the agent. */
  readonly stdin: DriverCommand[] = [];
  /** Said, and not yet read by agentd. */
  readonly stdout: Observation[] = [];
  /** It gives its proof without looking, so only what it has reported protects its jobs. */
  readonly careless: boolean;
  alive = true;
  ready = false;
  request: number | null;
  ownTurn = false;
  job = false;
  question: { key: string; coldSafe: boolean } | null;
  /** It has promised to start nothing. */
  fenced = false;
  readonly #stage: Stage;
  #asked = 0;

  constructor(stage: Stage, address: string, generation: number, launch: Launch) {
    this.#stage = stage;
    this.address = address;
    this.generation = generation;
    this.launch = launch;
    this.careless = stage.chance.oneIn(3);
    this.request = launch.parked.mail?.seq ?? null;
    this.question = launch.parked.questions[0] ?? null;
  }

  get hasWork(): boolean {
    if (!this.alive) return false;
    if (!this.ready || this.stdin.length > 0) return true;
    return (
      !this.fenced && ((this.request !== null && !this.question) || this.ownTurn || (this.job && this.#stage.healed))
    );
  }

  /** Would a teardown now destroy something? */
  get isBusy(): boolean {
    if (this.question) return !this.question.coldSafe || this.job;
    return this.request !== null || this.ownTurn || this.job;
  }

  work(): void {
    const command = this.ready ? this.stdin.shift() : undefined;
    if (!this.ready) this.#start();
    else if (command) this.#obey(command);
    else if (this.request !== null && !this.question) this.#answer(this.request);
    else if (this.ownTurn) {
      this.ownTurn = false;
      this.#report({ type: "turnEnded", output: null });
    } else this.#setJob(false);
  }

  /** Something that nobody asked for. */
  stir(): void {
    if (!this.alive || !this.ready || this.fenced || this.launch.mail) return;
    if (this.job) this.#setJob(false);
    else if (!this.isBusy && !this.question && !this.careless) {
      this.ownTurn = true;
      this.#report({ type: "turnStarted" });
    }
  }

  exit(code: number): void {
    if (this.alive) this.stdout.push({ type: "exited", generation: this.generation, code, detail: `exit ${code}` });
    this.alive = false;
  }

  #start(): void {
    if (this.#stage.fault(12)) {
      this.exit(1);
      return;
    }
    this.ready = true;
    this.#report({ type: "ready" });
    if (this.launch.mail) this.#read(this.launch.mail);
  }

  #read(mail: Mail): void {
    const lane = this.launch.mail ? `${this.address} ${mail.conversation}` : this.address;
    this.#stage.require(this.request === null, `${this.address} was given two requests at once`);
    this.#stage.noteRead(lane, mail);
    this.request = mail.seq;
  }

  #obey(command: DriverCommand): void {
    if (command.type === "deliver") {
      this.#stage.require(!this.fenced, `${this.address} was given a message behind the fence`);
      this.#read(command.mail);
    } else if (command.type === "proceed") this.fenced = false;
    else if (command.type === "decide") {
      if (this.question?.key === command.key) this.question = null;
    } else if (command.type === "prove") this.#prove(command.fence);
  }

  #prove(fence: number): void {
    if (this.#stage.fault(15)) return;
    if (this.#stage.fault(12)) this.#report({ type: "flushFailed", fence, error: "no space" });
    else if (this.isBusy && !this.careless) this.#report({ type: "busy", fence, kind: "turn", detail: "busy" });
    else {
      this.fenced = true;
      this.#report({ type: "quiescent", fence });
    }
  }

  #answer(seq: number): void {
    if (!this.launch.mail && this.#stage.fault(5)) {
      this.question = { key: `q${this.generation}.${++this.#asked}`, coldSafe: this.#stage.chance.oneIn(2) };
      this.#report({
        type: "asked",
        question: { ...this.question, kind: "question", title: "?", detail: null, options: [] },
      });
      return;
    }
    if (!this.launch.mail && this.#stage.fault(6)) this.#setJob(true);
    this.request = null;
    this.#report({ type: "answered", seq, status: "answered", output: "", error: null });
    if (this.launch.mail) this.exit(0);
  }

  #setJob(job: boolean): void {
    this.job = job;
    this.#report({ type: "jobs", jobs: job ? [{ id: "job", label: "job" }] : [] });
  }

  #report(report: DriverReport): void {
    this.stdout.push({ type: "report", generation: this.generation, report });
  }
}
