import { childrenOf, lineage, type Process, type Table, withDescendants } from "../reap/table.ts";
import { harnessOf } from "./harness.ts";

export interface HarnessTree {
  root: Process;
  harness: string;
  members: Process[];
  /** The topmost process of each dev server, with all of that server's processes. */
  devServers: { root: Process; members: Process[] }[];
}

const DEV_SERVER = new RegExp(
  `(?:^|[ /])(?:${[
    "(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve|watch)",
    "(?:next|nuxt|astro|remix|wrangler) dev",
    "next-server|vite|webpack-dev-server|webpack serve|nodemon|storybook|ng serve",
    "puma|rails s(?:erver)?|uvicorn|gunicorn|flask run|runserver|http\\.server|phx\\.server|artisan serve",
  ].join("|")})(?:$|[ :.])`,
);

/** Finds the coding agents that no Torpor started. One that another agent started is part of that one's tree. */
export function findUnmanaged(table: Table): HarnessTree[] {
  const managed = (each: Process): boolean => each.owner !== null;
  const trees: HarnessTree[] = [];
  for (const root of table.values()) {
    const harness = harnessOf(root);
    if (!harness || lineage(table, root.pid).some((each) => managed(each) || (each !== root && harnessOf(each))))
      continue;
    const members = withDescendants(table, [root], (each) => !managed(each));
    trees.push({ root, harness, members: [...members.values()], devServers: [] });
  }

  const claimed = new Set<number>();
  const claim = (tree: HarnessTree | undefined, root: Process): void => {
    if (!tree || claimed.has(root.pid)) return;
    const members = [...withDescendants(table, [root]).values()];
    for (const each of members) claimed.add(each.pid);
    tree.devServers.push({ root, members });
  };
  for (const tree of trees) {
    const below = childrenOf(table, tree.root.pid).filter((each) => !managed(each));
    for (const each of withDescendants(table, below).values()) if (isDevServer(each)) claim(tree, each);
  }
  // A server that was started with nohup has lost its parent, and only its folder ties it to an agent.
  for (const each of table.values()) {
    if (!isDevServer(each) || managed(each) || lineage(table, each.parent).some(isDevServer)) continue;
    const inSameFolder = (tree: HarnessTree): boolean => each.folder !== null && each.folder === tree.root.folder;
    claim(trees.find(inSameFolder), each);
  }
  return trees;
}

function isDevServer(each: Process): boolean {
  return DEV_SERVER.test(each.command) && !harnessOf(each);
}
