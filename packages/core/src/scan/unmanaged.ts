import { lineage, type Process, type Table, withDescendants } from "../reap/table.ts";
import { worksIn } from "../reap/worktree.ts";
import { harnessOf } from "./harness.ts";

export interface HarnessTree {
  root: Process;
  harness: string;
  /** The harness and its descendants, dev servers aside. */
  members: Process[];
  devServers: DevServer[];
}

export interface DevServer {
  root: Process;
  /** Only the words that it was recognised by. The rest of a command line may hold a secret. */
  label: string;
  members: Process[];
}

const DEV_SERVER = new RegExp(
  `(?:^|[ /])(${[
    "(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve|watch)",
    "(?:next|nuxt|astro|remix|wrangler) dev",
    "next-server|vite|webpack-dev-server|webpack serve|nodemon|storybook|ng serve",
    "puma|rails s(?:erver)?|uvicorn|gunicorn|flask run|runserver|http\\.server|phx\\.server|artisan serve",
  ].join("|")})(?:$|[ :]|\\.js\\b)`,
);

/** Finds the coding agents that no Torpor started. One that another agent started is part of that one's tree. */
export function findUnmanaged(table: Table): HarnessTree[] {
  const unmanaged = (each: Process): boolean => each.owner === null;
  const trees = new Map<number, HarnessTree>();
  for (const root of table.values()) {
    const harness = harnessOf(root);
    if (!harness || !lineage(table, root.pid).every(unmanaged) || lineage(table, root.parent).some(harnessOf)) continue;
    trees.set(root.pid, { root, harness, members: [], devServers: [] });
  }

  const servers = new Set<number>();
  for (const root of table.values()) {
    const label = devServerOf(root);
    if (!label || !lineage(table, root.pid).every(unmanaged)) continue;
    const ancestors = lineage(table, root.parent);
    const members = withDescendants(table, [root], unmanaged);
    if (ancestors.some((each) => servers.has(each.pid)) || [...trees.keys()].some((pid) => members.has(pid))) continue;
    // A server that was started with nohup has lost its parent, and only its folder ties it to an agent.
    const tree = ancestors.flatMap((each) => trees.get(each.pid) ?? [])[0] ?? nearestTo(root, [...trees.values()]);
    if (!tree) continue;
    tree.devServers = tree.devServers.filter((server) => !members.has(server.root.pid));
    tree.devServers.push({ root, label, members: [...members.values()] });
    servers.add(root.pid);
  }

  for (const tree of trees.values()) {
    tree.members = [
      ...withDescendants(table, [tree.root], (each) => unmanaged(each) && !servers.has(each.pid)).values(),
    ];
  }
  return [...trees.values()];
}

function devServerOf(each: Process): string | null {
  return harnessOf(each) ? null : (DEV_SERVER.exec(each.command)?.[1] ?? null);
}

/** The agent whose folder most narrowly contains the server's. */
function nearestTo(server: Process, trees: HarnessTree[]): HarnessTree | undefined {
  const depth = ({ root }: HarnessTree): number => root.folder?.length ?? 0;
  const around = trees.filter(({ root }) => root.folder !== null && worksIn(server, root.folder, false));
  return around.sort((one, other) => depth(other) - depth(one))[0];
}
