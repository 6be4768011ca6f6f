import { afterAll } from "vitest";
import type { Applied } from "../agents/apply.ts";
import type { RunCaller } from "../auth/caller.ts";
import { createTestPlane, type TestPlane } from "./plane.ts";
import { ScriptedHost } from "./scripted-host.ts";

export interface ScriptedFleet extends TestPlane {
  /** Applies an on-demand agent. `toml` goes on from inside `[lifecycle]`, and `about` from inside `[agent]`. */
  apply(name: string, toml?: string, about?: string): Promise<Applied>;
  /** Adds a host and connects it. */
  host(name: string, labels?: Record<string, string>): Promise<ScriptedHost>;
}

/** A plane for one test file, whose hosts are scripted. */
export async function scriptedFleet(): Promise<ScriptedFleet> {
  const testPlane = await createTestPlane();
  const { plane, api, close } = testPlane;
  const hosts: ScriptedHost[] = [];
  afterAll(async () => {
    for (const host of hosts) await host.disconnect();
    await close();
  });
  return {
    ...testPlane,
    apply: (name, toml = "", about = "") => api().agents.declare(manifestOf(name, toml, about)),
    async host(name, labels) {
      await api().hosts.add({ name, labels });
      const host = new ScriptedHost(plane, name);
      hosts.push(host);
      await host.connect();
      return host;
    },
  };
}

export function manifestOf(name: string, toml = "", about = ""): { path: string; source: string; timezone: string } {
  const source = `[agent]\nname = "${name}"\n${about}\n[run]\ncommand = "cat"\n[lifecycle]\nresidency = "on-demand"\n${toml}`;
  return { path: `/agents/${name}/agent.toml`, source, timezone: "UTC" };
}

export function runOf(address: string): RunCaller {
  return { kind: "run", address, agent: address.replace(/\/.*/, ""), generation: 1, actor: address, source: "agent" };
}
