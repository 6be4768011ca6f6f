import { join } from "node:path";
import type { Store } from "./database.ts";
import { migrate } from "./migrate.ts";

export interface StoreOptions {
  /** A Postgres server. Without one, the embedded database in `home`, whose lock the caller must hold. */
  url?: string;
  home: string;
  /** Hears of failures in the background. */
  onError(error: unknown): void;
}

/** Opens the database, and migrates it. */
export async function openStore({ url, home, onError }: StoreOptions): Promise<Store> {
  const store = url
    ? await (await import("./server.ts")).openServer(url)
    : await (await import("./embedded/open.ts")).openEmbedded(join(home, "database"), onError);
  try {
    await migrate(store.db);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
