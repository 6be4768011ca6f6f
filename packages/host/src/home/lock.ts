import { spawnSync } from "node:child_process";
import { closeSync, constants, existsSync, mkdirSync, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { unless } from "../processes/errno.ts";
import { checkFormat } from "./format.ts";

export type HomeRole = "server" | "agentd";

export interface HomeLock {
  release(): void;
}

export class HomeLockedError extends Error {
  constructor(
    home: string,
    role: HomeRole,
    readonly pid: number | null,
  ) {
    const owner = pid === null ? "" : ` (pid ${pid})`;
    super(`Another ${role}${owner} is already running in ${home}. Stop it with "torpor down", or set TORPOR_HOME.`);
  }
}

/** Node doesn't name these flags of BSD's open(2). */
const O_SHLOCK = 0x10;
const O_EXLOCK = 0x20;
const RETRIES = 5;

const pathOf = (home: string, role: HomeRole): string => join(home, `${role}.lock`);

/** Makes this process the only one of its role in `home`. The kernel lets go when it exits, however it does. */
export async function lockHome(home: string, role: HomeRole): Promise<HomeLock> {
  unless(["EEXIST"], () => mkdirSync(home, { recursive: true, mode: 0o700 }));
  if (!statSync(home).isDirectory()) throw new Error(`${home} is not a folder. Move it away, or set TORPOR_HOME.`);
  checkFormat(home);
  const path = pathOf(home, role);
  let fd = tryLock(path, "exclusive");
  // `lockOwner` holds the lock for an instant when it finds it free.
  for (let retry = 0; fd === undefined && retry < RETRIES; retry++) {
    await setTimeout(40);
    fd = tryLock(path, "exclusive");
  }
  if (fd === undefined) throw new HomeLockedError(home, role, ownerIn(path));
  writeSync(fd, `${process.pid}`.padEnd(10), 0);
  return {
    release() {
      if (fd !== undefined) closeSync(fd);
      fd = undefined;
    },
  };
}

/** The pid of the process that holds the lock now, or `null` if none does. */
export async function lockOwner(home: string, role: HomeRole): Promise<number | null> {
  const path = pathOf(home, role);
  if (!existsSync(path)) return null;
  const fd = tryLock(path, "shared");
  if (fd === undefined) return ownerIn(path);
  closeSync(fd);
  return null;
}

function ownerIn(path: string): number | null {
  return Number.parseInt(readFileSync(path, "utf8"), 10) || null;
}

/** Node opens every file close-on-exec, so no agent inherits the lock. */
function tryLock(path: string, mode: "exclusive" | "shared"): number | undefined {
  const flags = constants.O_RDWR | constants.O_CREAT;
  if (process.platform !== "linux") {
    const lock = mode === "exclusive" ? O_EXLOCK : O_SHLOCK;
    return unless(["EAGAIN"], () => openSync(path, flags | lock | constants.O_NONBLOCK, 0o600));
  }
  const fd = openSync(path, flags, 0o600);
  // The lock belongs to the open file, which we still hold after `flock` has exited.
  const { status, error, stderr } = spawnSync("flock", [mode === "exclusive" ? "-x" : "-s", "-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", fd],
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    encoding: "utf8",
  });
  if (status === 0) return fd;
  closeSync(fd);
  if (status === 1 && !stderr) return undefined;
  throw new Error(`Can't lock ${path}, which needs util-linux's flock: ${error?.message ?? stderr.trim()}`);
}
