import type { Enclosure } from "@torpor/core/reap/enclosure";
import type { Owner } from "@torpor/core/reap/table";

export const MARKER: string = "TORPOR_ENCLOSURE";

/** The same name goes on a run's cgroup and in its environment. It carries the home's id, so homes never mix. */
export function nameOf({ home, id }: Pick<Enclosure, "home" | "id">): string {
  return `torpor.${home}.${id}`;
}

export function markerOf(enclosure: Enclosure, sidecar = false): Record<string, string> {
  return { [MARKER]: `${nameOf(enclosure)}${sidecar ? ".sidecar" : ""}` };
}

export function parseName(name: string | undefined): Owner | null {
  const [, home, enclosure, suffix] = /^torpor\.([\w-]+)\.([0-9a-f]+)(\.\w+)?$/.exec(name ?? "") ?? [];
  return home && enclosure ? { home, enclosure, sidecar: suffix === ".sidecar" } : null;
}
