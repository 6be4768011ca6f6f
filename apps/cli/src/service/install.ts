import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { allowsInsecure, checkEndpoint } from "../connect.ts";
import type { JsonOption } from "../declare.ts";
import { EXIT, Failure } from "../failure.ts";
import { torporHome } from "../home.ts";
import { note, printResult } from "../output/print.ts";
import { launchdLayout, type ServiceFile, systemdLayout } from "./layout.ts";
import type { Service } from "./units.ts";

export interface InstallOptions extends JsonOption {
  server?: string;
  port?: number;
  listen?: string;
  tlsCert?: string;
  tlsKey?: string;
  publicUrl?: string;
  memoryBudget?: number;
  allowInsecure?: boolean;
  name?: string;
  system?: string;
  dryRun?: boolean;
}

const PLAIN_NAME = /^\w[\w.-]{0,63}$/;

/** Writes the unit and says how to start it. Starting is left to the person, since a Torpor may be running already. */
export async function install(options: InstallOptions): Promise<void> {
  const service = describe(options);
  // A dry run is printed, so it must not hold the secrets themselves.
  if (options.dryRun) for (const name of Object.keys(service.secrets)) service.secrets[name] = "***";
  const { unit, secrets, start } = (process.platform === "darwin" ? launchdLayout : systemdLayout)(service);
  const result = { path: unit.path, start };
  if (options.dryRun) return printResult(options, { ...result, unit: unit.text }, () => unit.text.trimEnd());

  const homeIn = (text: string): string | undefined => /^.*TORPOR_HOME.*$/m.exec(text)?.[0];
  if (existsSync(unit.path) && homeIn(readFileSync(unit.path, "utf8")) !== homeIn(unit.text)) {
    throw new Failure(EXIT.badInput, `${unit.path} exists, and isn't for this home. Remove it, or choose a --name.`);
  }
  if (secrets) write(secrets);
  write(unit);
  await printResult(options, result, () => `Wrote ${unit.path}.`);
  note(`Stop any Torpor that is running from this home, then start the service:\n  ${start.join("\n  ")}`);
}

function describe({ server, memoryBudget, system, tlsCert, tlsKey, ...options }: InstallOptions): Service {
  const name = options.name ?? (server === undefined ? "torpor" : "torpor-agentd");
  const allowInsecure = options.allowInsecure || allowsInsecure();
  const {
    TORPOR_HOME,
    TORPOR_HOST_TOKEN,
    TORPOR_DATABASE_URL,
    NODE_EXTRA_CA_CERTS,
    PATH = "/usr/bin:/bin",
  } = process.env;
  for (const word of [name, system ?? name]) {
    if (!PLAIN_NAME.test(word)) refuse(`${JSON.stringify(word)} can't be used. Use letters, digits, "-", "_" and ".".`);
  }
  if (!tlsCert !== !tlsKey) refuse("--tls-cert and --tls-key go together.");
  // A service starts in another folder, so paths are made absolute.
  const serving = Object.entries({
    "--port": options.port,
    "--listen": options.listen,
    "--tls-cert": tlsCert && resolve(tlsCert),
    "--tls-key": tlsKey && resolve(tlsKey),
    "--public-url": options.publicUrl,
  }).flatMap(([flag, value]) => (value ? [flag, `${value}`] : []));
  if (server !== undefined) {
    if (serving[0]) refuse(`${serving[0]} is for the control plane, which a service with --server doesn't run.`);
    if (!TORPOR_HOST_TOKEN) refuse("Set TORPOR_HOST_TOKEN to this host's token. Get one with: torpor host add NAME");
    checkEndpoint({ url: server, token: TORPOR_HOST_TOKEN, allowInsecure });
  }
  const argv = [
    ...[process.execPath, realpathSync(String(process.argv[1]))],
    ...(server === undefined ? ["up", ...serving] : ["agentd", "--server", server]),
    ...(memoryBudget === undefined ? [] : ["--memory-budget", `${memoryBudget}`]),
    ...(allowInsecure ? ["--allow-insecure"] : []),
  ];
  // A service starts with a bare PATH, on which harnesses are seldom found. Another user gets their own home.
  const env = {
    PATH,

    ...((system === undefined || TORPOR_HOME) && { TORPOR_HOME: torporHome() }),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS: resolve(NODE_EXTRA_CA_CERTS) }),
  };
  const wanted = server === undefined ? { TORPOR_DATABASE_URL } : { TORPOR_HOST_TOKEN };
  const secrets = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value)) as Record<string, string>;
  if ([...argv, ...Object.values({ ...env, ...secrets })].some((text) => /\p{Cc}/u.test(text))) {
    refuse("A path, the URL or the token holds a line break or another control character, which a unit can't.");
  }
  return { name, argv, env, secrets, user: system ?? null };
}

function refuse(why: string): never {
  throw new Failure(EXIT.badInput, why);
}

/** Into a new file, so that a secret never lands in an old one with a looser mode. */
function write({ path, text, mode }: ServiceFile): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(`${path}.new`, { force: true });
  writeFileSync(`${path}.new`, text, { mode, flag: "wx" });
  renameSync(`${path}.new`, path);
}
