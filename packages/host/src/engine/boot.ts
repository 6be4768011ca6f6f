import { readFileSync } from "node:fs";
import { uptime } from "node:os";
import { unless } from "../processes/errno.ts";

/** Differs after a reboot. Where the kernel gives no id it may differ without one, which only forfeits a proof. */
export function readBootId(): string {
  const id = unless(["ENOENT", "EACCES"], () => readFileSync("/proc/sys/kernel/random/boot_id", "latin1"));
  return id?.trim() ?? `${Math.round((Date.now() / 1000 - uptime()) / 10)}`;
}
