import { error, type Finding, ok, orOk, warning } from "@torpor/core/doctor/finding";
import { judgeAgent, judgeDispatcher, judgeHost } from "@torpor/core/doctor/judge";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import { agents } from "@torpor/db/schema/agents";
import { listHosts } from "../hosts/read.ts";
import type { Plane } from "../plane.ts";
import { listSchedules } from "../schedules/list.ts";
import { settingsOf } from "../sources/config.ts";
import { pollHealthOf } from "../telegram/health.ts";
import { checkCommands } from "./commands.ts";
import { checkDatabase } from "./database.ts";

/** Checks all that the control plane can see. It changes nothing, and wakes nothing. */
export async function examine(plane: Plane): Promise<Finding[]> {
  const rows = await plane.db.select({ spec: agents.spec }).from(agents).orderBy(agents.name);
  const specs = rows.map(({ spec }) => spec).filter(({ scratch }) => !scratch);
  const hosts = await listHosts(plane);
  const noHost = error("host", "There is no host to run agents on.", "Use torpor up, or add one: torpor host add NAME");
  return [
    ...(await checkDatabase(plane)),
    ...checkConfig(plane, specs),
    ...(hosts.length > 0 ? hosts.flatMap(judgeHost) : [noHost]),
    ...(await checkCommands(plane, specs, hosts)),
    ...(await checkAgents(plane, specs)),
  ];
}

function checkConfig(plane: Plane, specs: AgentSpec[]): Finding[] {
  const { config, error: broken } = settingsOf(plane);
  const fix = "Correct the file, then: torpor reload";
  const problems = [
    ...(broken ? [error("config", broken, fix)] : []),
    ...config.warnings.map((message) => warning("config", message, fix)),
  ];
  const findings = orOk(problems, "config", "The server's configuration is in force.");
  if (!config.telegram) return findings;

  const { dispatcher_agent: name } = config.telegram;
  const { trouble } = pollHealthOf(plane);
  const telegram = [
    ...judgeDispatcher(
      config.telegram,
      specs.find((spec) => spec.name === name),
    ),
    ...(trouble ? [error("telegram", trouble.message, trouble.fix)] : []),
  ];
  return [...findings, ...orOk(telegram, "telegram", `Telegram's messages go to ${name}.`)];
}

async function checkAgents(plane: Plane, specs: AgentSpec[]): Promise<Finding[]> {
  const declared = new Set(specs.map(({ name }) => name));
  const findings = specs.flatMap((spec) => judgeAgent(spec, declared, settingsOf(plane).environment));
  for (const { agent, id, address, failing } of await listSchedules(plane, {})) {
    if (failing)
      findings.push(
        warning("agent", `The schedule ${id} of ${agent} is failing.`, `See why: torpor messages ${address}`),
      );
  }
  return findings.length > 0 || specs.length === 0
    ? findings
    : [ok("agent", "Delegates, notifiers and schedules are in order.")];
}
