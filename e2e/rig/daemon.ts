import type { Program, Result } from "./launch.ts";
import { until } from "./until.ts";

/** A process that a test can kill, and start again with the same home and arguments. */
export class Daemon {
  private readonly lives: Program[] = [];

  constructor(
    readonly name: string,
    readonly home: string,
    private readonly launch: () => Program,
  ) {}

  /** Its latest life. */
  get program(): Program {
    const program = this.lives.at(-1);
    if (!program) throw new Error(`${this.name} has not been started`);
    return program;
  }

  get pid(): number {
    return this.program.child.pid as number;
  }

  /** All that it has printed, in every life. */
  get log(): string {
    return this.lives.map(({ stdout, stderr }) => stdout + stderr).join("--- started again\n");
  }

  async start(): Promise<void> {
    this.lives.push(this.launch());
  }

  /** Signals this one process, and waits for its end. */
  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<Result> {
    return this.program.kill(signal);
  }

  async restart(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    await this.kill(signal);
    await this.start();
  }

  /** Waits for a condition, and fails with the log as soon as the process exits. */
  async until(what: string, check: () => unknown): Promise<void> {
    await until(
      () => `${what} from ${this.name}:\n${this.log}`,
      () => !this.program.running || check(),
    );
    if (!this.program.running) throw new Error(`${this.name} exited before ${what}:\n${this.log}`);
  }
}

/** `torpor server` or `torpor up`. `start` returns once it serves, and every life has the first one's port. */
export class Server extends Daemon {
  url = "";

  constructor(name: string, home: string, launch: (port: string) => Program) {
    super(name, home, () => launch(this.url ? new URL(this.url).port : "0"));
  }

  override async start(): Promise<void> {
    await super.start();
    const printedUrl = (): string => /serving at (\S+)\n/.exec(this.program.stdout)?.[1] ?? "";
    await this.until("its address", printedUrl);
    this.url = printedUrl();
  }
}
