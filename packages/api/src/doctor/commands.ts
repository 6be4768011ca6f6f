import { error, type Finding, orOk } from "@torpor/core/doctor/finding";
import { judgeVersion } from "@torpor/core/doctor/versions";
import type { AgentSpec } from "@torpor/core/manifest/spec";
import type { Host } from "@torpor/core/views";
import { instances } from "@torpor/db/schema/instances";
import type { Plane } from "../plane.ts";

/** Asks each reachable host whether it can run the agents that it has, and those that it could be given first. */
export async function checkCommands(plane: Plane, specs: AgentSpec[], hosts: Host[]): Promise<Finding[]> {
  const pairs = await plane.db.selectDistinct({ agent: instances.agent, host: instances.host }).from(instances);
  const placed = new Set(pairs.flatMap(({ agent, host }) => (host ? [agent, `${agent}/${host}`] : [])));
  const concerns = (host: Host, spec: AgentSpec): boolean =>
    placed.has(spec.name) ? placed.has(`${spec.name}/${host.name}`) : fits(host, spec);

  const homeless = specs
    .filter((spec) => hosts.length > 0 && !placed.has(spec.name) && !hosts.some((host) => fits(host, spec)))
    .map(({ name }) =>
      error("command", `No host fits the placement of ${name}.`, "Add such a host, or change [placement]."),
    );
  const probed = await Promise.all(
    hosts
      .filter(({ reachable }) => reachable)
      .map((host) =>
        probeHost(
          plane,
          host.name,
          specs.filter((spec) => concerns(host, spec)),
        ),
      ),
  );
  return [...homeless, ...probed.flat()];
}

function fits(host: Host, { placement }: AgentSpec): boolean {
  const labelled = Object.entries(placement.labels).every(([label, value]) => host.labels[label] === value);
  return labelled && (placement.host ?? host.name) === host.name;
}

async function probeHost(plane: Plane, host: string, specs: AgentSpec[]): Promise<Finding[]> {
  if (specs.length === 0) return [];
  const problems: Finding[] = [];
  const versions = new Map<string, Finding>();
  for (const spec of specs) {
    // Asking for a version starts the harness, so each is asked once.
    const version = spec.driver !== "command" && spec.driver !== "terminal" && !versions.has(spec.command);
    try {
      const answer = await plane.links.ask(host, { type: "probe", spec, version });
      const fix = `Provide it on ${host}, or correct ${spec.name}'s manifest and apply it again.`;
      problems.push(
        ...answer.lacks.map((lack) => error("command", `${spec.name} can't run on ${host}, which lacks ${lack}.`, fix)),
      );
      if (version && answer.lacks.length === 0) versions.set(spec.command, judgeVersion(host, spec, answer.version));
    } catch (cause) {
      return [
        ...problems,
        error("command", `${host} could not be checked: ${(cause as Error).message}`, `See agentd's log on ${host}.`),
      ];
    }
  }
  return [...orOk(problems, "command", `${host} has the commands and folders of its agents.`), ...versions.values()];
}
