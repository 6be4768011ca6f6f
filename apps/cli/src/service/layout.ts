import { homedir } from "node:os";
import { join } from "node:path";
import { environmentFile, launchdPlist, type Service, systemdUnit } from "./units.ts";

export interface ServiceFile {
  path: string;
  text: string;
  mode: number;
}

/** What a service manager needs written, and the commands that then start the service. */
export interface Layout {
  unit: ServiceFile;
  secrets: ServiceFile | null;
  start: string[];
}

export function systemdLayout(service: Service): Layout {
  const { name, user } = service;
  const config = user === null ? process.env.XDG_CONFIG_HOME || join(homedir(), ".config") : "/etc";
  const folder = join(config, "systemd", user === null ? "user" : "system");
  const text = environmentFile(service.secrets);
  const secrets = text === "" ? null : { path: join(config, "torpor", `${name}.env`), text, mode: 0o600 };
  const systemctl = user === null ? "systemctl --user" : "systemctl";
  return {
    unit: { path: join(folder, `${name}.service`), text: systemdUnit(service, secrets?.path ?? null), mode: 0o644 },
    secrets,
    start: [
      `${systemctl} daemon-reload`,
      `${systemctl} enable ${name}`,
      `${systemctl} restart ${name}`,
      // Without it, a user's services end with their last login.
      ...(user === null ? ["loginctl enable-linger"] : []),
    ],
  };
}

export function launchdLayout(service: Service): Layout {
  const { name, user } = service;
  const library = user === null ? join(homedir(), "Library") : "/Library";
  const path = join(library, user === null ? "LaunchAgents" : "LaunchDaemons", `${name}.plist`);
  const text = launchdPlist(service, join(library, "Logs", `${name}.log`));
  const domain = user === null ? `gui/${process.getuid?.()}` : "system";
  return { unit: { path, text, mode: 0o600 }, secrets: null, start: [`launchctl bootstrap ${domain} "${path}"`] };
}
