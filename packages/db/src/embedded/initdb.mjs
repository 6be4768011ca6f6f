// Makes a new database in the folder given. It is a process of its own because initdb peaks near 1 GB.
import { PGlite } from "@electric-sql/pglite";

const database = await PGlite.create(process.argv[2], { initDbStartParams: ["--wal-segsize=4"] });
await database.close();
