import type { Bounds } from "../fleet/admission.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Effect } from "../lifecycle/effects.ts";
import type { Fact } from "../lifecycle/facts.ts";
import type { Host } from "./host.ts";
import type { Process } from "./process.ts";
import type { Stage } from "./stage.ts";

/** What must hold at every moment, judged against the simulated processes and not the machine's opinion of them. */

export function checkEffect(
  stage: Stage,
  host: Host,
  address: string,
  effect: Effect,
  process: Process | undefined,
): void {
  const instance = host.fleet?.instance(address);
  if (effect.type === "start") {
    const conversation = effect.launch.mail?.conversation;
    const rivals = host.processes.filter((other) => other.address === address);
    const beside = rivals.every((other) => other.launch.mail && other.launch.mail.conversation !== conversation);
    stage.require(beside, `${address} has two live runs`);
    stage.require(host.fleet?.agent(effect.launch.spec.name)?.desired === "running", `${address} started while paused`);
  }
  if (effect.type === "tell" && effect.command.type === "deliver") {
    stage.require(process?.ready, `${address} was given a message before it was ready`);
  }
  if (effect.type !== "stop" || !process?.alive) return;
  const phase = instance?.runs.find(({ generation }) => generation === effect.generation)?.phase;
  if (phase?.name !== "stopping" || !phase.safe) return;
  stage.require(!process.isBusy, `${address} was torn down while busy`);
  stage.require(process.fenced && process.stdin.length === 0, `${address} was torn down without its proof`);
  stage.require(instance?.leases.length === 0, `${address} was torn down under a lease`);
  stage.require(instance?.attachments.length === 0, `${address} was torn down with someone attached`);
}

export function checkFact(stage: Stage, host: Host, fact: Fact): void {
  if (fact.type === "receipt") stage.count(`receipt ${fact.receipt.reason}`);
  if (fact.type === "message") stage.count(`message ${fact.status}`);
  if (fact.type === "transition") stage.say(host.name, `${fact.address} is ${fact.to}`, fact.reason);
  if (fact.type === "transition" && fact.from === "quiescing" && fact.to === "active") stage.count("fence called off");
  if (fact.type !== "transition" || fact.to !== "cold") return;
  stage.require(
    !host.processes.some(({ address }) => address === fact.address),
    `${fact.address} is cold with a survivor`,
  );
}

export function checkLimits(stage: Stage, fleet: Fleet, bounds: Bounds): void {
  const warm = [...fleet.instances()].filter(({ runs }) => runs.length > 0);
  const starting = warm.flatMap(({ runs }) => runs).filter(({ phase }) => phase.name === "starting");
  stage.require(starting.length <= bounds.starts, "too many starts are under way");
  for (const { agent } of warm) {
    const { residency, maxInstances } = fleet.agent(agent)?.spec.policy ?? {};
    const up = warm.filter((instance) => instance.agent === agent).length;
    stage.require(residency === "oneshot" || up <= (maxInstances ?? up), `${agent} is past max_instances`);
  }
}
